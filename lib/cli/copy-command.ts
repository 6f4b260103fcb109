import type { Command } from 'commander';
import { runCopy } from '../jobs/api/copy.js';
import { SHORTCUTS, SOURCE_OPTIONS, TARGET_OPTIONS, TRANSFER_OPTIONS } from '../core/options/definitions.js';
import { INCREMENTAL_OPTIONS } from '../core/options/incremental.js';
import { SCHEMA_OPTIONS } from '../core/options/schemas.js';
import { SPLIT_OPTIONS } from '../core/options/splits.js';
import type { CopyOptions } from '../engine/plan/copy-options.js';
import type { CopyResult } from '../jobs/patterns/copy-result.js';
import { EXIT, exitCodeOf } from './exit-codes.js';
import { addFlags, argumentsOf, collect, keysHelp, pairsToOptions } from './flags.js';
import { Interruption } from './interruption.js';
import { addLocationFlags, LOCATIONS_HELP, scopeOf } from './location-flags.js';
import { report, type ReportStyle } from './report.js';

type Flags = Omit<CopyOptions, 'in' | 'out'> &
  ReportStyle & {
    in?: string[];
    out?: string[];
    profile?: string;
    plugin?: string[];
    argument?: string[];
  };

export function addCopyCommand(program: Command, exitWith: (code: number) => void): void {
  const command = program
    .command('copy')
    .description('move every row of a source to a target')
    .argument('<source>')
    .argument('<target>');
  addFlags(command, {
    ...SHORTCUTS.out,
    ...SHORTCUTS.in,
    ...TRANSFER_OPTIONS,
    ...INCREMENTAL_OPTIONS,
    ...SPLIT_OPTIONS,
    ...SCHEMA_OPTIONS,
  });
  command
    .option('--no-snapshot', 'let each table of a pattern, and each split, be read at its own moment')
    .option('--transform <file>', 'a module that exports operators for the records to go through')
    .option('--in <key=value>', 'an option of the source; repeatable', collect)
    .option('--out <key=value>', 'an option of the target; repeatable', collect);
  addLocationFlags(command)
    .option('--json', 'print the summary as one line of JSON')
    .option('--quiet', 'print only warnings and errors')
    .addHelpText('after', () =>
      [LOCATIONS_HELP, keysHelp('--in', SOURCE_OPTIONS), keysHelp('--out', TARGET_OPTIONS)].join('\n'),
    )
    .action(async (source: string, target: string, flags: Flags) =>
      exitWith(await copyCommand(source, target, flags)),
    );
}

async function copyCommand(
  source: string,
  target: string,
  { json, quiet, profile, plugin = [], argument, ...flags }: Flags,
): Promise<number> {
  const interruption = new Interruption();
  const showsProgress = process.stderr.isTTY && !quiet && !json && !(target === '-' && process.stdout.isTTY);
  const progress = showsProgress ? new (await import('./progress-bar.js')).ProgressBar() : undefined;
  let result: CopyResult;
  const warnings: string[] = [];
  let hints: string[] = [];
  try {
    const options: CopyOptions = {
      ...flags,
      in: pairsToOptions(flags.in ?? [], SOURCE_OPTIONS),
      out: pairsToOptions(flags.out ?? [], TARGET_OPTIONS),
      arguments: argument && argumentsOf(argument),
      signal: interruption.signal,
    };
    hints = hintsFor(options);
    result = await runCopy(
      source,
      target,
      options,
      await scopeOf(profile, plugin, (message) => warnings.push(message)),
      (rows, share, turn) => progress?.update(rows, share, turn),
    );
  } catch (error) {
    result = { outcome: 'failed', error, read: 0, written: 0, rejected: 0, seconds: 0, warnings: [] };
  }
  progress?.stop();
  interruption.stop();
  await report({ ...result, warnings: [...warnings, ...result.warnings] }, hints, { json, quiet });
  return result.outcome === 'committed' ? EXIT.done : exitCodeOf(result.error, interruption.received);
}

function hintsFor({ in: source, out: target }: CopyOptions): string[] {
  return [
    source?.batchGetUnit &&
      !source.method &&
      'batchGetUnit reads through a cursor; --in method=bulk is faster',
    target?.batchPutUnit && !target.method && 'batchPutUnit writes with INSERTs; --out method=bulk is faster',
  ].filter((hint) => typeof hint === 'string');
}
