import { type Command, Help } from 'commander';
import { SHORTCUTS, SOURCE_OPTIONS, TARGET_OPTIONS, TRANSFER_OPTIONS } from '../core/options/definitions.js';
import { INCREMENTAL_OPTIONS } from '../core/options/incremental.js';
import { PATTERN_OPTIONS } from '../core/options/patterns.js';
import { SPLIT_OPTIONS } from '../core/options/splits.js';
import { type CopyOptions, runCopy } from '../jobs/api/copy.js';
import type { CopyResult } from '../jobs/patterns/copy-result.js';
import { EXIT, exitCodeOf } from './exit-codes.js';
import { addFlags, argumentsOf, collect, pairsToOptions } from './flags.js';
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

const EXAMPLES = `Examples:
  windlass copy orders.csv sqlite:shop.db#orders --mode truncate
  windlass copy new.csv sqlite:shop.db#orders --mode merge --key id
  windlass copy sqlite:shop.db#orders paid.csv --where paid --out delimiter=tab
  windlass copy 'postgres://localhost/shop#public.*' sqlite:all.db
`;

/** What `copy --help` lists. `windlass help options` lists every flag. */
const COMMON_FLAGS = new Set([
  'mode',
  'key',
  'columns',
  'where',
  'query',
  'rejects',
  'dry-run',
  'incremental',
  'parallel',
  'in',
  'out',
  'json',
  'quiet',
  'help',
]);

export function addCopyCommand(program: Command, exitWith: (code: number) => void): void {
  const command = program
    .command('copy')
    .description('copy rows from a file or table to another')
    .argument('<source>')
    .argument('<target>');
  addFlags(command, {
    ...SHORTCUTS.out,
    ...SHORTCUTS.in,
    ...TRANSFER_OPTIONS,
    ...INCREMENTAL_OPTIONS,
    ...SPLIT_OPTIONS,
    ...PATTERN_OPTIONS,
  });
  command
    .option('--no-snapshot', 'read each split, and each table of a pattern, in its own transaction')
    .option('--transform <file>', 'a module that exports operators to apply to the records')
    .option('--in <key=value>', 'an option of the source; repeatable', collect)
    .option('--out <key=value>', 'an option of the target; repeatable', collect);
  addLocationFlags(command)
    .option('--json', 'print the summary as one line of JSON')
    .option('--quiet', 'print only warnings and errors')
    .configureHelp({
      visibleOptions: () =>
        new Help().visibleOptions(command).filter((each) => COMMON_FLAGS.has(each.name())),
    })
    .addHelpText('before', EXAMPLES)
    .addHelpText('after', LOCATIONS_HELP)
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
