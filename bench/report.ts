import { format } from 'prettier';
import { type Benchmark, MAX_MEGABYTES } from './benchmarks.js';
import type { Measurements } from './measure.js';
import type { Options } from './options.js';

export interface Outcome {
  benchmark: Benchmark;
  /** Absent when a command failed or the results differed. */
  measurements?: Measurements;
}

const HEADINGS = [
  'Route',
  'Table',
  'Peer',
  'Seconds',
  'Peer seconds',
  'Ratio',
  'Floor',
  'Target',
  'MB',
  'Peer MB',
  'MB target',
];

export function markdownReport(
  outcomes: readonly Outcome[],
  { rows, runs, peer }: Options,
  platform: readonly string[],
): Promise<string> {
  const table = [HEADINGS, HEADINGS.map(() => '-'), ...outcomes.map(cellsOf)];
  const lines = [
    ...table.map((row) => `| ${row.join(' | ')} |`),
    '',
    ...[...new Set(outcomes.map(({ benchmark }) => benchmark.route))].flatMap((route) =>
      spreadOf(outcomes.filter(({ benchmark }) => benchmark.route === route)),
    ),
    `- Rows: ${rows.toLocaleString('en')}. Runs of each whole process, ${peer ? 'in turn with its peer, ' : ''}after one warm-up: ${runs}.`,
    '- Seconds are the median wall time. MB is the highest peak resident memory, in millions of bytes.',
    ...platform.map((fact) => `- ${fact}`),
  ];
  return format(lines.join('\n'), { parser: 'markdown' });
}

export function cellsOf({
  benchmark: { route, table, maxRatio, maxMegabytes = MAX_MEGABYTES },
  measurements,
}: Outcome): string[] {
  const labels = [route.name, table.name, route.peerName ? `\`${route.peerName}\`` : ''];
  if (!measurements) return [...labels, '**failed**'];
  const { windlass, peer, floor } = measurements;
  const ratio = peer && windlass.seconds / peer.seconds;
  return [
    ...labels,
    windlass.seconds.toFixed(2),
    peer?.seconds.toFixed(2) ?? '',
    ratio ? `${ratio.toFixed(2)}×` : '',
    floor && peer ? `${(floor.seconds / peer.seconds).toFixed(2)}×` : '',
    ratio && maxRatio ? `${maxRatio}×, ${verdict(ratio <= maxRatio)}` : '',
    windlass.megabytes.toFixed(0),
    peer?.megabytes.toFixed(0) ?? '',
    `${maxMegabytes}, ${verdict(windlass.megabytes <= maxMegabytes)}`,
  ];
}

/** The worst and the geometric mean of one route's ratios, if it ran on several tables. */
function spreadOf(outcomes: readonly Outcome[]): string[] {
  const ratios = outcomes.flatMap(({ benchmark, measurements }) =>
    measurements?.peer
      ? [{ ...benchmark, ratio: measurements.windlass.seconds / measurements.peer.seconds }]
      : [],
  );
  if (ratios.length < 2) return [];
  const {
    route,
    table,
    ratio: worst,
  } = ratios.reduce((most, each) => (each.ratio > most.ratio ? each : most));
  const mean = Math.exp(ratios.reduce((sum, { ratio }) => sum + Math.log(ratio), 0) / ratios.length);
  return [
    `- ${route.name}: the worst is ${table.name}, at ${worst.toFixed(2)}×, and the geometric mean is ${mean.toFixed(2)}×.`,
  ];
}

function verdict(met: boolean): string {
  return met ? 'met' : '**missed**';
}
