// Exits with 1 when a command fails or two results differ. A missed target only shows in the table.
import { writeFile } from 'node:fs/promises';
import { runScript } from '../scripts/run-script.js';
import { type RunningServers, withServers } from '../scripts/servers/index.js';
import { Sandbox } from '../scripts/servers/sandbox.js';
import { type Benchmark } from './benchmarks.js';
import { chartOf } from './chart.js';
import { measure } from './measure.js';
import { parseOptions } from './options.js';
import { describePlatform, requirePrograms } from './platform.js';
import { cellsOf, markdownReport, type Outcome } from './report.js';
import { csvBytes, csvFile } from './table.js';

const options = parseOptions();
const benchmarks = options.benchmarks;

async function runBenchmark(
  benchmark: Benchmark,
  servers: RunningServers,
  signal: AbortSignal,
): Promise<Outcome> {
  const { route, table } = benchmark;
  const { runs, peer } = options;
  const rows = Math.ceil(options.rows * (table.share ?? 1));
  const sandbox = new Sandbox('bench', signal);
  try {
    // Flushed now, so that the write-back does not fall into a timed run.
    await writeFile(sandbox.path(csvFile(table)), csvBytes(table, rows), { flush: true, signal });
    const contest = await route.setUp({ table, rows, sandbox, servers });
    const alone = { ...contest, peer: undefined, floor: undefined, fingerprint: undefined };
    return { benchmark, measurements: await measure(peer ? contest : alone, sandbox, runs) };
  } catch (error) {
    signal.throwIfAborted();
    console.error(error instanceof Error ? error.message : error);
    return { benchmark };
  } finally {
    await sandbox.destroy();
  }
}

await runScript((signal) => {
  const programs = new Set(benchmarks.flatMap(({ route }) => route.peerProgram ?? []));
  const peers = options.peer ? [...programs] : [];
  requirePrograms(['time', ...peers]);
  const names = [...new Set(benchmarks.flatMap(({ route }) => route.servers))];
  return withServers({ names, purpose: 'benchmark', signal }, async (servers) => {
    const outcomes: Outcome[] = [];
    for (const benchmark of benchmarks) {
      outcomes.push(await runBenchmark(benchmark, servers, signal));
      console.error(cellsOf(outcomes.at(-1)!).join(' | '));
    }
    console.log(await markdownReport(outcomes, options, describePlatform(servers, peers)));
    if (options.chart) await writeFile(options.chart, chartOf(outcomes));
    return outcomes.every((outcome) => outcome.measurements) ? 0 : 1;
  });
});
