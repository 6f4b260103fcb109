import { compileFunction } from 'node:vm';
import { type Batch, NULL } from '../core/batch.js';
import { binaryValue } from '../core/binary.js';
import { CellStrings } from '../core/cell-strings.js';
import { doubleValue } from '../core/floats/read.js';
import { integerValue, isTrue, longValue } from '../core/numbers.js';
import type { Column, Row, TypeName, Value } from '../core/types.js';
import { LastRow } from './last-row.js';
import { withPosition } from './position.js';

/** For a batch of canonical cells, a function that makes the record of a row. */
export function recordMaker(
  columns: readonly Column[],
  last = new LastRow(columns),
): (batch: Batch) => (row: number) => Row {
  const types = columns.map(({ type }) => type);
  const recordOf = literalOf(last.names);
  const { values } = last;

  return (batch) => {
    const { bytes, cells, width, origin, lines } = batch;
    const strings = new CellStrings(bytes);
    return (row) => {
      for (let column = 0, at = 2 * row * width; column < width; column++, at += 2) {
        const start = cells[at]!;
        values[column] =
          start === NULL ? null : valueOf(types[column]!, bytes, strings, start, cells[at + 1]!);
      }
      last.moveTo(batch, row);
      return withPosition(recordOf(values), origin, lines[row]!);
    };
  };
}

/** An object literal is several times faster than storing by name. Each name is in it only as a JSON string. */
function literalOf(names: readonly string[]): (values: readonly Value[]) => Row {
  // Unless it is a computed key, __proto__ sets the prototype.
  const keys = names.map((name) => (name === '__proto__' ? '["__proto__"]' : JSON.stringify(name)));
  const fields = keys.map((key, at) => `${key}: values[${at}]`);
  return compileFunction(`return { ${fields.join(', ')} };`, ['values']) as ReturnType<typeof literalOf>;
}

function valueOf(type: TypeName, bytes: Buffer, strings: CellStrings, start: number, end: number): Value {
  switch (type) {
    case 'TEXT':
    case 'JSON':
      return strings.utf8(start, end);
    case 'LONG':
      return longValue(bytes, start, end);
    case 'BYTE':
    case 'SHORT':
    case 'INT':
      return integerValue(bytes, start, end);
    case 'FLOAT':
    case 'DOUBLE':
      return doubleValue(bytes, start, end);
    case 'BOOLEAN':
      return isTrue(start, end);
    case 'BINARY':
      return binaryValue(bytes, start, end);
    default:
      return strings.ascii(start, end);
  }
}
