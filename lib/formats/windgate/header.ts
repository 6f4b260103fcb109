import type { Context } from '../../core/contracts/context.js';
import type { Batch } from '../../core/batch.js';
import { quoted } from '../../core/errors.js';
import { type Fault, faultError } from '../../core/fault.js';
import { headingOf, type Layout } from './layout.js';
import { FORBIDDEN_LINEFEED, hasLinefeed } from './linefeeds.js';

/** Whether the first record is the header. One that only resembles it is refused, so that it never becomes a row. */
export function isHeader(first: Batch, layout: Layout, context: Context): boolean {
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
      reason: `stands where the header should have ${quoted(headings[differing]!)}; force_header = TRUE skips any first record`,
    },
  );
}

function folded(name: string): string {
  return name.trim().toLowerCase();
}
