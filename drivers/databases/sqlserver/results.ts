import { binaryText } from '../../../lib/core/binary.js';
import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { WindlassError } from '../../../lib/core/errors.js';
import { doubleText, floatText } from '../../../lib/core/floats/text.js';
import type { Cell } from './raw-connection.js';
import type { Session } from './session.js';
import { MAX_UNITS } from './types.js';

// How values come from the server. The library would pass decimals and times through numbers and Dates, and decode
// code pages by tables of its own, so the server converts each result column to a type that arrives whole.

export interface ResultColumn {
  /** The type that the server is to convert the column to. */
  readonly declaration: string;
  readonly text: (value: NonNullable<Cell>) => string;
}

const SHORT_TEXT: ResultColumn = { declaration: 'nvarchar(100)', text: String };

/** As text it would be rounded to cents. Its bytes are a big-endian count of ten-thousandths. */
const MONEY: ResultColumn = {
  declaration: 'varbinary(8)',
  text(value) {
    const bytes = value as Buffer;
    const units = BigInt.asIntN(8 * bytes.length, BigInt(`0x${bytes.toString('hex')}`));
    const digits = String(units < 0n ? -units : units).padStart(5, '0');
    return `${units < 0n ? '-' : ''}${digits.slice(0, -4)}.${digits.slice(-4)}`;
  },
};

/** As text it would lose its seconds. It has no more than the milliseconds of a Date. */
const DATETIME: ResultColumn = {
  declaration: 'datetime',
  text: (value) => (value as Date).toISOString().slice(0, -1),
};

/** Microsoft does not promise those bytes for every version. */
export async function checkMoneyBytes(session: Session): Promise<void> {
  const [bytes] = await session.rows<Buffer[]>(
    'SELECT CONVERT(varbinary(8), CONVERT(money, -1.2345)), CONVERT(varbinary(8), CONVERT(smallmoney, -1.2345))',
  );
  if (bytes!.some((value) => MONEY.text(value) !== '-1.2345'))
    throw new WindlassError(
      'DATABASE',
      `${session.label}: its money cannot be read exactly; CAST it to decimal in a query`,
    );
}

export function resultColumnOf({ type, storage, length = Infinity }: TableColumn): ResultColumn {
  if (storage.endsWith('money')) return MONEY;
  if (storage.endsWith('datetime')) return DATETIME;
  switch (type) {
    case 'BOOLEAN':
    case 'SHORT':
    case 'INT':
    case 'LONG':
      // The library gives a bigint as its digits.
      return { declaration: storage, text: String };
    case 'FLOAT':
      return { declaration: 'real', text: (value) => floatText(value as number) };
    case 'DOUBLE':
      return { declaration: 'float', text: (value) => doubleText(value as number) };
    case 'BINARY':
      return {
        declaration: /binary|image/.test(storage) ? 'varbinary(max)' : storage,
        text: (value) => binaryText(value as Buffer),
      };
    case 'TEXT':
    case 'JSON':
      // These two become text only by an explicit CAST, and arrive whole as they are.
      if (storage === 'xml' || storage === 'json') return { declaration: storage, text: String };
      return { declaration: `nvarchar(${length > MAX_UNITS ? 'max' : length})`, text: String };
    default:
      return SHORT_TEXT;
  }
}
