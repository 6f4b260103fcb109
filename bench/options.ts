import { Command, InvalidArgumentError } from 'commander';
import { type Benchmark, BENCHMARKS, matrixOf, SWEEP } from './benchmarks.js';

export interface Options {
  rows: number;
  runs: number;
  peer: boolean;
  chart?: string;
  matrix?: number;
  benchmarks: readonly Benchmark[];
}

export function parseOptions(): Options {
  const command = new Command('npm run bench --')
    .description('Times Windlass against its peers and prints a Markdown table.')
    .option('--rows <N>', 'rows in each table', positiveInteger, 1_000_000)
    .option('--runs <N>', 'timed runs of each side', positiveInteger, 5)
    .option('--only <NAME,...>', 'routes, tables or ROUTE:TABLE to run, or sweep', (list) => list.split(','))
    .option(
      '--matrix <SEED>',
      'run every type, and tables drawn from the seed, instead of the usual tables',
      positiveInteger,
    )
    .option('--chart <FILE>', 'draw the ratios as SVG')
    .option('--no-peer', "measure only Windlass's side, and compare no results")
    .parse();
  const { only, ...options } = command.opts<Omit<Options, 'benchmarks'> & { only?: string[] }>();
  const { matrix } = options;
  const all = matrix === undefined ? [...BENCHMARKS, ...(only ? SWEEP : [])] : matrixOf(matrix);
  const known = [...new Set(all.flatMap(namesOf))].toSorted();
  if (only?.some((name) => !known.includes(name))) command.error(`error: --only takes ${known.join(', ')}`);
  return {
    ...options,
    benchmarks: all.filter((each) => only?.some((name) => namesOf(each).includes(name)) ?? !each.onRequest),
  };
}

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a positive integer.');
  return Number(text);
}

function namesOf(benchmark: Benchmark): string[] {
  const { route, table } = benchmark;
  return SWEEP.includes(benchmark) ? ['sweep'] : [route.name, table.name, `${route.name}:${table.name}`];
}
