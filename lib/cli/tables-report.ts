import { stringify } from 'yaml';
import { printable } from '../core/errors.js';
import type { CopyResult } from '../jobs/patterns/copy-result.js';
import { formatCount } from './counts.js';
import { shown, tableText } from './table-text.js';

/** The job of a dry run, as comments, so that the whole output is SQL. */
export function jobComment(job: object): string {
  return stringify(job, { lineWidth: 0 }).trimEnd().replace(/^/gm, '-- ');
}

/** A row for each table. After a failure, it tells which have committed. */
export function tableRows({ outcome, tables = [] }: CopyResult): string {
  const body = tables.map((each) => [
    shown(each.table),
    ...('read' in each ? [each.written, each.rejected].map(formatCount) : ['', '']),
    outcome === 'committed' ? printable(each.location) : each.outcome,
  ]);
  const heading = ['table', 'written', 'rejected', outcome === 'committed' ? 'target' : 'outcome'];
  return tableText([heading], body, [false, true, true]);
}
