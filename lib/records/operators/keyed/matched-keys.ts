import { quoted, WindlassError } from '../../../core/errors.js';
import type { Model, Row, TypeName } from '../../../core/types.js';
import { typeOfValue } from '../../value-text.js';
import { isNull } from './canonical.js';
import { columnsOf, type Field, findFields, fromFields } from './fields.js';
import { Key, shown } from './key.js';
import { type KeyEncoder, keyEncoderFor, kindOf } from './key-encoder.js';

interface KeyedInput {
  /** The input's name in messages. */
  readonly owner: string;
  readonly names: readonly string[];
  readonly model: Model | undefined;
}

/** Makes the keys of several inputs, encoded so that they compare with each other. */
export function matchedKeys(
  operator: string,
  inputs: readonly KeyedInput[],
  warn: (message: string) => void,
): ((record: Row) => Key)[] {
  const known = inputs.map(({ owner, names, model }) => {
    const columns = columnsOf(model);
    return columns && findFields(names, columns, owner);
  });
  const parts = inputs[0]!.names.map((_name, part) => {
    const typed = inputs.flatMap(({ owner }, at) => (known[at] ? [{ owner, field: known[at][part]! }] : []));
    return typed.length > 0 ? byType(operator, typed, warn) : byValueType(operator);
  });
  return inputs.map(({ owner, names, model }) =>
    fromFields(model, (all) => {
      const fields = findFields(names, all, owner);
      return new Key(
        fields,
        fields.map((field, part) => parts[part]!({ owner, field })),
      );
    }),
  );
}

interface Side {
  readonly owner: string;
  readonly field: Field;
}

function sideText({ owner, field }: Side, type = field.type): string {
  return `${quoted(field.name)} of ${owner}${type ? ` (${type})` : ''}`;
}

function mismatch(operator: string, one: string, other: string, hint: string): WindlassError {
  return new WindlassError('COLUMN_MISMATCH', `${operator} cannot compare ${one} with ${other}; ${hint}`);
}

/** Text that can be read as a number without losing anything, such as a leading zero. */
const PLAIN_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;

/** Text is read as the other side's type, since one odd cell or an empty file makes a guessed column TEXT. */
function byType(
  operator: string,
  typed: readonly Side[],
  warn: (message: string) => void,
): (side: Side) => KeyEncoder {
  const isText = ({ field }: Side): boolean => kindOf(field.type ?? 'TEXT') === 'TEXT';
  const reference = typed.find((side) => !isText(side)) ?? typed[0]!;
  const kind = kindOf(reference.field.type!);
  return (side) => {
    const { name, type } = side.field;
    if (type !== undefined && kindOf(type) === kind) return keyEncoderFor(type, name);
    if (!isText(side)) throw mismatch(operator, sideText(reference), sideText(side), 'give them one type');
    const asKind = keyEncoderFor(kind, name);
    const asItIs = keyEncoderFor(type, name);
    let warned = false;
    return (value) => {
      const isString = typeof value === 'string';
      const code = kind === 'DECIMAL' && isString && !PLAIN_NUMBER.test(value) ? undefined : asKind(value);
      const fits = typeof code === 'string' && (kind === 'TEXT' || !isString || value.trim() !== '');
      if (!warned && !isNull(value, type) && (!fits || (kind === 'TEXT' && !isString))) {
        warned = true;
        const outcome = fits ? 'is compared as text' : 'cannot match any value there';
        warn(
          `${operator} compares ${sideText(side)} with ${sideText(reference)}, so a value such as ${shown(value)} ${outcome}`,
        );
      }
      return fits ? code : asItIs(value);
    };
  };
}

/** Without any model, it is unknown whether "7" equals 7, so a key that has values of both types is refused. */
function byValueType(operator: string): (side: Side) => KeyEncoder {
  let first: { side: Side; type: TypeName } | undefined;
  return (side) => {
    const encode = keyEncoderFor(undefined, side.field.name);
    return (value) => {
      const code = encode(value);
      if (typeof code !== 'string' || isNull(value, undefined)) return code;
      const type = typeOfValue(value);
      first ??= { side, type };
      if (kindOf(type) === kindOf(first.type)) return code;
      const hint = 'give their values one JavaScript type, or read an input with a model';
      throw mismatch(operator, sideText(first.side, first.type), sideText(side, type), hint);
    };
  };
}
