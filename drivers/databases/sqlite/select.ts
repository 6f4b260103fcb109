import { isUtf8 } from 'node:buffer';
import { BatchBuilder, FIRST_BATCH_BYTES } from '../../../lib/core/batch-builder.js';
import type { Batch } from '../../../lib/core/batch.js';
import { binaryText } from '../../../lib/core/binary.js';
import type { Context } from '../../../lib/core/contracts/context.js';
import type { Query, Selection } from '../../../lib/core/contracts/database.js';
import type { SourceColumn } from '../../../lib/core/contracts/source.js';
import { quoted, WindlassError } from '../../../lib/core/errors.js';
import { doubleText } from '../../../lib/core/floats/text.js';
import { advice } from '../../../lib/core/options/advice.js';
import { HOLDS_ANY_TEXT } from '../../../lib/core/target-column.js';
import type { Zone } from '../../../lib/core/time/zone.js';
import { isNumber } from '../../../lib/core/types.js';
import { type ActualColumn, actualColumns } from './actual-types.js';
import { paddedText } from './decimals.js';
import { columnAsBytes, invalidTextFinder } from './invalid-text.js';
import type { Session } from './session.js';
import { columnOf } from './types.js';

type Stored = null | bigint | number | string | Buffer;

const asStoredHint = (): string => `to ignore the declared types, ${advice('in', 'asStored', true)}`;
const AS_BLOB = `a query can CAST the column AS BLOB`;

/** More than a preview shows. */
const PREVIEW_ROWS = 10_000;

/** Any column can hold any value, so every cell is checked against its column's type. */
export async function select(
  session: Session,
  { sql, origin, asStored }: Query,
  zone: Zone | undefined,
  context: Context,
): Promise<Selection> {
  const statement = await session.run((connection) => {
    if (!connection.inTransaction) connection.exec('BEGIN');
    const prepared = connection.prepare<[], Stored[]>(sql);
    if (!prepared.reader) throw new WindlassError('USAGE', 'the query returns no rows');
    return prepared.raw().safeIntegers();
  });
  const actual = await actualColumns(
    session,
    context.isPreview ? `SELECT * FROM (${sql}\n) LIMIT ${PREVIEW_ROWS}` : sql,
    statement.columns().map(({ name, type }) => columnOf(name, asStored ? '' : (type ?? ''))),
    // A task is given the types of the whole table.
    { zone, trustsDeclared: context.assignment !== undefined },
  );
  const columns = actual.map((column) => sourceColumn(column, context));

  async function* batches(): AsyncGenerator<Batch> {
    const builder = new BatchBuilder(origin, columns.length, FIRST_BATCH_BYTES);
    const isInvalid = columns.map((_, at) =>
      invalidTextFinder(() => session.track(columnAsBytes(statement.database, sql, columns.length, at))),
    );
    let cursor: Iterator<Stored[]> | undefined;
    let count = 0;

    function add(value: Stored, at: number): void {
      const { name: column, type, minScale } = actual[at]!;
      if (typeof value === 'string') {
        if (value.includes('\ufffd') && isInvalid[at]!(count))
          builder.refuse({ code: 'BAD_VALUE', column, value, reason: 'is not valid UTF-8' });
        if (type === 'BINARY')
          context.count(`column ${quoted(column)}: text in a BLOB column was read as its bytes`);
        builder.add(type === 'BINARY' ? binaryText(Buffer.from(value)) : value);
      } else if (typeof value !== 'object') {
        if (minScale) builder.add(paddedText(value, minScale));
        else builder.add(typeof value === 'number' ? doubleText(value) : String(value));
      } else if (value === null || type === 'BINARY' || isNumber(type) || type === 'BOOLEAN') {
        builder.add(value && binaryText(value));
      } else if (type === 'UUID' && value.length === 16) {
        builder.add(value.toString('hex'));
      } else if (isUtf8(value)) {
        builder.add(value.toString());
      } else {
        const reason = `is a blob that is not UTF-8 text; ${actual[at]!.isMixed ? AS_BLOB : asStoredHint()}`;
        builder.refuse({ code: 'BAD_VALUE', column, value: binaryText(value), reason });
        builder.add(binaryText(value));
      }
    }

    function fill(): boolean {
      // Only the first step can find the file locked, and then the statement starts again.
      if (count === 0) cursor = session.track(statement.iterate());
      for (let next; !builder.full; builder.endRow(++count)) {
        if ((next = cursor!.next()).done) return false;
        next.value.forEach(add);
      }
      return true;
    }

    for (let more = true; more;) {
      more = await session.run(fill);
      if (builder.rows > 0) yield builder.take();
    }
  }

  return { columns, statement: sql, batches: batches() };
}

function sourceColumn(column: ActualColumn, context: Context): SourceColumn {
  const { name, type, length, precision, scale, typeless, isMixed, isEmpty, declaredType } = column;
  if (isMixed)
    context.warn(`column ${quoted(name)} holds values of several kinds, which were all read as text`);
  if (declaredType)
    context.warn(
      `column ${quoted(name)} was read as the ${type} that it holds, as not every value is a ${declaredType}`,
    );
  if (!typeless) {
    // Text needs no check, since `actualColumns` has already checked its length.
    const cells = type === 'TEXT' ? 'untyped' : 'unchecked';
    const unordered = declaredType && type === 'TEXT' ? `not every value is a ${declaredType}` : undefined;
    return {
      name,
      type,
      length,
      precision,
      scale,
      ...HOLDS_ANY_TEXT,
      cells,
      unordered,
      hint: asStoredHint(),
    };
  }
  context.recordGuess?.(`the type of column ${quoted(name)}`, () =>
    isEmpty ? undefined : type === 'BINARY' ? 'binary' : 'not binary',
  );
  return { name, type, ...HOLDS_ANY_TEXT, cells: 'unchecked' };
}
