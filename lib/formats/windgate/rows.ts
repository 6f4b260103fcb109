import type { Context } from '../../core/contracts/context.js';
import type { Rows } from '../../core/contracts/source.js';
import { type Batch, NULL } from '../../core/batch.js';
import type { CellCheck, Spelling } from '../../core/checks/cell-check.js';
import { HOLDS_ANY_TEXT } from '../../core/target-column.js';
import { refuseInvalidText } from '../text-input.js';
import { isHeader } from './header.js';
import type { Layout } from './layout.js';
import { FORBIDDEN_LINEFEED, hasLinefeed } from './linefeeds.js';
import { withAbsentColumns } from './positions.js';

/** The rows of a model, from the records of its file. The first record must come in a batch of its own. */
export async function rowsOf(
  records: AsyncIterable<Batch>,
  layout: Layout,
  checkFor: NonNullable<Spelling['checkFor']>,
  path: string,
  context: Context,
): Promise<Rows> {
  const { columns, fields, charset } = layout;
  const spelling = { ...layout.spelling, checkFor };
  const names = fields.map(({ name }) => name);
  const checks = fields.map((field) =>
    checkFor({ ...field, ...HOLDS_ANY_TEXT }, { spelling, round: true, onLoss: () => {} }),
  );
  const complete = await withAbsentColumns(layout, path);

  async function* batches(): AsyncGenerator<Batch> {
    let isFirst = true;
    for await (const batch of records) {
      const isSkipped = isFirst && isHeader(batch, layout, context);
      isFirst = false;
      if (isSkipped) continue;
      if (layout.kind === 'csv') nameBadCells(batch, names, checks);
      if (!layout.allowLinefeed) refuseLinefeeds(batch);
      refuseInvalidText(batch, names, charset);
      yield complete(batch);
    }
  }

  return {
    columns: columns.map(({ name }) => ({ name, type: 'TEXT', cells: 'untyped' })),
    spelling,
    batches: batches(),
  };
}

/** WindGate reads from left to right, and so meets a bad cell before it knows the number of fields. */
function nameBadCells(
  batch: Batch,
  names: readonly string[],
  checks: readonly (CellCheck | undefined)[],
): void {
  for (const [row, fault] of batch.faults) {
    for (const [index, check] of checks.entries()) {
      const at = 2 * (row * batch.width + index);
      if (!check || batch.cells[at] === NULL) continue;
      const reason = check.repair(batch, at);
      if (reason === undefined) continue;
      const value = batch.text(at)!;
      batch.faults.set(row, {
        code: 'BAD_VALUE',
        column: names[index],
        value,
        reason: `${reason}; also ${fault.reason}`,
      });
      break;
    }
  }
}

function refuseLinefeeds(batch: Batch): void {
  for (let row = 0; row < batch.rows; row++)
    if (hasLinefeed(batch, row)) batch.faults.set(row, FORBIDDEN_LINEFEED);
}
