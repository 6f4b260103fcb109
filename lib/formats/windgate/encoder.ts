import type { Spelling } from '../../core/checks/cell-check.js';
import type { Context } from '../../core/contracts/context.js';
import type { Encoder } from '../../core/contracts/format.js';
import { type Column, isFloat } from '../../core/types.js';
import { inSpelling, type Respell } from '../respell.js';
import { textEncoder, type TextStyle } from '../text-encoder.js';
import { asJavaDecimal, asJavaFloat } from './java-numbers.js';
import { headingOf, ISO_DATE, ISO_DATETIME, type Layout } from './layout.js';

/** Writes values as WindGate does. `respellText` is for the columns that it writes as they are. */
export function windgateEncoder(
  layout: Layout,
  records: Pick<TextStyle, 'writerOf' | 'limit'>,
  respellText?: TextStyle['respellOf'],
): Encoder {
  const { kind, spelling, charset } = layout;
  const fields = new Map(layout.fields.map((column) => [column.name, column[kind]]));
  return textEncoder({
    wantsTypes: true,
    charset,
    describe: (column) => ({ ...column, [kind]: fields.get(column.name) }),
    headingOf: layout.header === 'none' ? undefined : (column) => headingOf(layout, column),
    respellOf: (column, context) =>
      column.type === 'TEXT' ? respellText?.(column, context) : respellValue(column, spelling, context),
    ...records,
  });
}

function respellValue(column: Column, spelling: Spelling, context: Context): Respell | undefined {
  const { type } = column;
  if (isFloat(type)) return asJavaFloat(column);
  if (type === 'DECIMAL') return asJavaDecimal(column);
  if (type === 'BOOLEAN' && spelling.true === 'true' && spelling.false === 'false') return undefined;
  const respell = inSpelling(column, spelling, context);
  if (type === 'DATE' && spelling.date!.text === ISO_DATE) return unlessAsLongAs(ISO_DATE, respell!);
  if (type === 'DATETIME' && spelling.datetime!.text === ISO_DATETIME)
    return unlessAsLongAs(ISO_DATETIME, respell!);
  return respell;
}

/** Skips canonical text that has exactly the length of the ISO pattern, because it already matches the pattern. */
function unlessAsLongAs(pattern: string, respell: Respell): Respell {
  return (batch, at) => {
    if (batch.cells[at + 1]! - batch.cells[at]! !== pattern.length) respell(batch, at);
  };
}
