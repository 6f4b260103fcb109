import { writeAsDigit } from '../../core/checks/boolean.js';
import { type CellCheck, roundingHint, type Rules } from '../../core/checks/cell-check.js';
import type { CastType } from '../../core/contracts/source.js';
import { doubleValue, floatValue } from '../../core/floats/read.js';
import { SAFE_DIGITS } from '../../core/numbers.js';
import type { TargetColumn } from '../../core/target-column.js';
import { isFloat, isInteger, isNumber, type TypeName } from '../../core/types.js';
import { arrayAsJson, jsonAsArray } from './array-casts.js';
import { binaryAsText, binaryAsUuid, UUID_BYTES, uuidAsBinary } from './binary-casts.js';

/** A FLOAT holds every integer of this many digits. */
const SAFE_FLOAT_DIGITS = 7;

/** Returns the cast between two types whose canonical texts differ in meaning. It runs before the target column's check. */
export function castFor(column: CastType, targetColumn: TargetColumn, rules: Rules): CellCheck | undefined {
  const { type: from } = column;
  const { type: to } = targetColumn;
  if (from === 'BINARY') return to === 'UUID' ? binaryAsUuid : isTextual(to) ? binaryAsText : undefined;
  if (column.elementType) return to === 'JSON' ? arrayAsJson(column.elementType) : undefined;
  if (column.isBits) return isNumber(to) || to === 'BOOLEAN' ? bitsAsNumber : undefined;
  if (targetColumn.elementType) return jsonAsArray(targetColumn.elementType, from === 'JSON');
  if (to === 'BINARY')
    return from === 'UUID' || targetColumn.length === UUID_BYTES ? uuidAsBinary : undefined;
  if (targetColumn.isBits && (isNumber(from) || from === 'BOOLEAN'))
    return numberAsBits(targetColumn.length ?? 0);
  if (from === 'BOOLEAN' && isNumber(to)) return booleanAsNumber;
  if (isFloat(from) && isInteger(to)) return floatAsInteger(from);
  return isInteger(from) && isFloat(to) ? integerAsFloat(to, rules) : undefined;
}

/** Whether binary data for this type can only be its text. For a number, the bytes could also be its bits. */
function isTextual(type: TypeName): boolean {
  return type !== 'BINARY' && type !== 'BOOLEAN' && !isNumber(type);
}

const booleanAsNumber: CellCheck = { isCanonical: () => false, repair: writeAsDigit };

const bitsAsNumber: CellCheck = {
  isCanonical: () => false,
  repair(batch, at) {
    const text = batch.text(at)!;
    if (!/^[01]+$/.test(text)) return 'is not a number in bits';
    batch.rewrite(at, String(BigInt(`0b${text}`)));
    return undefined;
  },
};

function numberAsBits(length: number): CellCheck {
  return {
    isCanonical: () => false,
    repair(batch, at) {
      const text = batch.text(at)!;
      const digits = { true: '1', false: '0' }[text] ?? /^(\d+)(?:\.0+)?$/.exec(text)?.[1];
      if (digits === undefined) return 'is not a whole number that bits can hold';
      const bits = BigInt(digits).toString(2);
      if (length > 0 && bits.length > length)
        return `needs ${bits.length} bits, and the column holds ${length}`;
      batch.rewrite(at, bits.padStart(length, '0'));
      return undefined;
    },
  };
}

function isShortFor(type: TypeName): CellCheck['isCanonical'] {
  const digits = type === 'FLOAT' ? SAFE_FLOAT_DIGITS : SAFE_DIGITS;
  return (_bytes, start, end) => end - start <= digits;
}

/** Writes a large float's exact integer value, because its shortest form ends in zeros that are only padding. */
function floatAsInteger(type: TypeName): CellCheck {
  const valueOf = type === 'FLOAT' ? floatValue : doubleValue;
  return {
    isCanonical: isShortFor(type),
    repair(batch, at) {
      const value = valueOf(batch.bytes, batch.cells[at]!, batch.cells[at + 1]!);
      if (Number.isInteger(value)) batch.rewrite(at, String(BigInt(value)));
      return undefined;
    },
  };
}

function integerAsFloat(type: TypeName, { round, onLoss }: Rules): CellCheck {
  const valueOf = type === 'FLOAT' ? floatValue : doubleValue;
  return {
    isCanonical: isShortFor(type),
    repair(batch, at) {
      const nearest = String(BigInt(valueOf(batch.bytes, batch.cells[at]!, batch.cells[at + 1]!)));
      if (nearest === batch.text(at)) return undefined;
      if (!round) return `would become "${nearest}" as a ${type}; ${roundingHint()}`;
      onLoss(`rounded to the nearest ${type}`);
      batch.rewrite(at, nearest);
      return undefined;
    },
  };
}
