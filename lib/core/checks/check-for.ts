import type { TargetColumn } from '../target-column.js';
import { booleanCheck, orBoolean } from './boolean.js';
import type { CellCheck, Rules } from './cell-check.js';
import { decimalCheck } from './decimal.js';
import { floatCheck } from './float.js';
import { integerCheck, integerRange } from './integer.js';
import { temporalCheck } from './temporal.js';
import { binaryCheck, jsonCheck, textCheck, uuidCheck } from './text.js';

/** Returns the check for a column, or undefined if the column accepts any text. */
export function checkFor(targetColumn: TargetColumn, rules: Rules): CellCheck | undefined {
  const { type } = targetColumn;
  switch (type) {
    case 'BOOLEAN':
      return booleanCheck(rules.spelling);
    case 'BYTE':
    case 'SHORT':
    case 'INT':
    case 'LONG': {
      const check = integerCheck(targetColumn.range ?? integerRange(type), rules);
      return targetColumn.takesBooleans ? orBoolean(check, rules.spelling) : check;
    }
    case 'FLOAT':
    case 'DOUBLE':
      return floatCheck(targetColumn, rules);
    case 'DECIMAL':
      return targetColumn.range ? integerCheck(targetColumn.range, rules) : decimalCheck(targetColumn, rules);
    case 'TEXT':
      return textCheck(targetColumn);
    case 'JSON':
      return jsonCheck;
    case 'UUID':
      return uuidCheck;
    case 'BINARY':
      return binaryCheck(targetColumn);
    default:
      return temporalCheck(type, targetColumn, rules);
  }
}
