import { type Command, Option } from 'commander';
import { WindlassError } from '../core/errors.js';
import { SHORTCUTS, SOURCE_OPTIONS, TARGET_OPTIONS } from '../core/options/definitions.js';
import { parseOptions } from '../core/options/parse-options.js';
import { tablePatternOf } from '../jobs/patterns/table-pattern.js';
import type { Verdict } from '../jobs/verify/verify.js';
import { EXIT } from './exit-codes.js';
import { addFlags, collect, pairsToOptions, rowsUpTo } from './flags.js';
import { addSourceFlags, ReadCommand, type SourceFlags } from './read-command.js';
import { errorFields } from './report.js';

const DEFAULT_ROWS = 10;
const MAX_ROWS = 1000;

/** Flags of `copy` that say how rows are written, and so have no bearing on what was. */
const IGNORED_FLAGS = [
  '--allow-empty',
  '--retry-count <count>',
  '--retry-interval <seconds>',
  '--parallel <count>',
];

interface Flags extends SourceFlags {
  readonly out?: string[];
  readonly key?: string[];
  readonly mode?: string;
  readonly rows: number;
  readonly json?: boolean;
  readonly quiet?: boolean;
}

export function addVerifyCommand(program: Command, exitWith: (code: number) => void): void {
  const command = program
    .command('verify')
    .description('check that two locations hold the same rows, in any order')
    .argument('<source>')
    .argument('<target>');
  addFlags(command, { key: SHORTCUTS.out.key });
  addSourceFlags(command)
    .option('--out <key=value>', 'an option of the target: any key of --in; repeatable', collect)
    .option('--rows <count>', 'how many differing rows to show', rowsUpTo(MAX_ROWS), DEFAULT_ROWS)
    .option('--json', 'print the verdict as one line of JSON')
    .option('--quiet', 'print only differences, warnings and errors');
  for (const flag of ['--mode <mode>', ...IGNORED_FLAGS]) command.addOption(new Option(flag).hideHelp());
  command.action(async (source: string, target: string, flags: Flags) => {
    const reading = new ReadCommand(flags);
    const report = flags.json ? reportAsJson : reportAsText;
    exitWith(await reading.run(() => report(verdictOf(source, target, flags, reading), reading, flags)));
  });
}

async function verdictOf(from: string, to: string, flags: Flags, reading: ReadCommand): Promise<Verdict> {
  if (from === '-' && to === '-') throw new WindlassError('USAGE', 'only one side can be standard input');
  const sets = Object.fromEntries(
    [...Object.values(TARGET_OPTIONS), ...Object.values(SOURCE_OPTIONS)].entries(),
  );
  const out = pairsToOptions(flags.out ?? [], sets);
  const { key, mode } = parseOptions(
    SHORTCUTS.out,
    { key: flags.key ?? out.key, mode: flags.mode ?? out.mode },
    'verify',
  );
  if (mode !== undefined && mode !== 'truncate')
    reading.warn(`--mode ${mode} has no effect on verify, which compares every row of both sides`);
  const source = await reading.source(from);
  if (tablePatternOf(source.endpoint))
    throw new WindlassError('USAGE', 'verify takes no pattern of tables; run it for each table');
  const target = await reading.input(to, 'out', { ...out, key: undefined });
  const { verify } = await import('../jobs/verify/verify.js');
  return verify(source, target, { key, rows: flags.rows }, reading);
}

function exitCodeOf({ outcome }: Verdict): number {
  return outcome === 'same' ? EXIT.done : EXIT.different;
}

async function reportAsText(
  pending: Promise<Verdict>,
  reading: ReadCommand,
  { quiet }: Flags,
): Promise<number> {
  const verdict = await pending;
  reading.printWarnings();
  if (!quiet || verdict.outcome !== 'same')
    await reading.print((await import('./verdict-text.js')).verdictText(verdict));
  return exitCodeOf(verdict);
}

async function reportAsJson(pending: Promise<Verdict>, reading: ReadCommand): Promise<number> {
  const [fields, code] = await pending.then(
    (verdict) => [verdict, exitCodeOf(verdict)] as const,
    (error: unknown) =>
      [{ outcome: 'failed', error: errorFields(error) }, reading.exitCodeOf(error)] as const,
  );
  const line = JSON.stringify({ ...fields, warnings: reading.takeWarnings() });
  // An interrupted run can wait for no reader.
  if (reading.signal.aborted) console.log(line);
  else await reading.print(line);
  return code;
}
