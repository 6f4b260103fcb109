import { LF } from '../../core/ascii.js';
import { type Batch, NULL } from '../../core/batch.js';
import type { CellCheck, Spelling } from '../../core/checks/cell-check.js';
import type { Context } from '../../core/contracts/context.js';
import type { Rows } from '../../core/contracts/source.js';
import { quoted } from '../../core/errors.js';
import { type Fault, faultError } from '../../core/fault.js';
import { namesOf } from '../../core/names.js';
import { HOLDS_ANY_TEXT } from '../../core/target-column.js';
import { refuseInvalidText } from '../text-input.js';
import { headingOf, type Layout } from './layout.js';
import { withAbsentColumns } from './positions.js';

const FORBIDDEN_LINEFEED: Fault = {
  code: 'BAD_RECORD',
  reason: 'a cell holds a line feed, which the model forbids; allow_linefeed = TRUE allows it',
};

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
  const names = namesOf(fields);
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

/** Reports a bad cell before a wrong field count, as WindGate does, because it reads from left to right. */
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

function hasLinefeed({ bytes, lines, rows, spans }: Batch, row: number): boolean {
  const isOneLine = row + 1 < rows && lines[row + 1] === lines[row]! + 1;
  return !isOneLine && bytes.subarray(spans![2 * row], spans![2 * row + 1]).includes(LF);
}

/** Whether the first record is the header. One that only resembles it is refused, so that it never becomes a row. */
function isHeader(first: Batch, layout: Layout, context: Context): boolean {
  if (layout.header === 'none') return false;
  const refusal = (fault: Fault): Error => faultError(first.origin, first.lines[0]!, fault);
  if (!layout.allowLinefeed && hasLinefeed(first, 0)) throw refusal(FORBIDDEN_LINEFEED);
  if (layout.header === 'forced') return true;

  const headings = layout.fields.map((field) => headingOf(layout, field));
  const cells = headings.map((_heading, index) => first.text(2 * index) ?? '');
  const differing = cells.findIndex((cell, index) => cell !== headings[index]);
  if (differing < 0 && first.faults.size === 0) return true;

  const known = new Set(headings.map(folded));
  if (2 * cells.filter((cell) => known.has(folded(cell))).length < headings.length) {
    context.warn(`${first.origin.name} does not start with the model's header, so its first record is data`);
    return false;
  }
  throw refusal(
    first.faults.get(0) ?? {
      code: 'BAD_VALUE',
      column: layout.fields[differing]!.name,
      value: cells[differing],
      reason: `is where the header should have ${quoted(headings[differing]!)}; force_header = TRUE skips any first record`,
    },
  );
}

function folded(name: string): string {
  return name.trim().toLowerCase();
}
