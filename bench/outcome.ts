import type { Benchmark } from './benchmarks.js';
import type { Measurements } from './measure.js';
import type { Route } from './route.js';
import type { Table } from './table.js';

export interface Outcome {
  benchmark: Benchmark;
  /** Absent when a command failed or the results differed. */
  measurements?: Measurements;
}

/** One route's ratios, over all the tables that it ran on. */
export interface Spread {
  route: Route;
  tables: number;
  best: number;
  worst: { table: Table; ratio: number };
  /** The geometric mean. */
  mean: number;
  megabytes: number;
}

/** Windlass's wall time as a multiple of the peer's. */
export function ratioOf({ measurements }: Outcome): number | undefined {
  return measurements?.peer && measurements.windlass.seconds / measurements.peer.seconds;
}

export function spreadsOf(outcomes: readonly Outcome[]): Spread[] {
  const compared = outcomes.filter(ratioOf);
  return [...new Set(compared.map(({ benchmark }) => benchmark.route))].map((route) => {
    const own = compared.filter(({ benchmark }) => benchmark.route === route);
    const ratios = own.map((outcome) => ratioOf(outcome)!);
    const ratio = Math.max(...ratios);
    return {
      route,
      tables: own.length,
      best: Math.min(...ratios),
      worst: { table: own[ratios.indexOf(ratio)]!.benchmark.table, ratio },
      mean: Math.exp(ratios.reduce((sum, each) => sum + Math.log(each), 0) / ratios.length),
      megabytes: Math.max(...own.map(({ measurements }) => measurements!.windlass.megabytes)),
    };
  });
}
