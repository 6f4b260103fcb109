import { format } from 'prettier';
import { type Outcome, ratioOf, type Spread, spreadsOf } from './outcome.js';

const times = (ratio: number): string => ratio.toFixed(2);

const SUMMARIES: Record<string, (spread: Spread) => string> = {
  Worst: ({ worst }) => `**${times(worst.ratio)}**`,
  'Geometric mean': ({ mean }) => `**${times(mean)}**`,
  'Most MB': ({ megabytes }) => megabytes.toFixed(0),
};

/** The ratios alone, with a row for each table and a column for each route. */
export function matrixReport(outcomes: readonly Outcome[]): Promise<string> {
  const routes = [...new Set(outcomes.map(({ benchmark }) => benchmark.route))];
  const tables = [...new Set(outcomes.map(({ benchmark }) => benchmark.table))];
  const spreads = new Map(spreadsOf(outcomes).map((spread) => [spread.route, spread]));
  const rows = [
    [
      'Table',
      ...routes.map(({ name }) => name.replace(/^csv-to-/, 'to ').replace(/(.*)-to-csv$/, 'from $1')),
    ],
    ['-', ...routes.map(() => '-:')],
    ...tables.map((table) => [
      table.name.replace(/^all_/, ''),
      ...routes.map((route) =>
        cellOf(outcomes.find(({ benchmark }) => benchmark.route === route && benchmark.table === table)),
      ),
    ]),
    ...Object.entries(SUMMARIES).map(([name, summary]) => [
      name,
      ...routes.map((route) => (spreads.has(route) ? summary(spreads.get(route)!) : '')),
    ]),
  ];
  return format(rows.map((row) => `| ${row.join(' | ')} |`).join('\n'), { parser: 'markdown' });
}

function cellOf(outcome: Outcome | undefined): string {
  if (outcome && !outcome.measurements) return 'failed';
  const ratio = outcome && ratioOf(outcome);
  return ratio ? times(ratio) : '';
}
