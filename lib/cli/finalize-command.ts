import type { Command } from 'commander';
import type { LogOptions } from '../jobs/log/create-log.js';
import { LOG_OPTIONS, TARGET_OPTIONS } from '../core/options/definitions.js';
import { EXIT } from './exit-codes.js';
import { addFlags, collect, pairsToOptions } from './flags.js';

type Flags = LogOptions & { set?: string[]; out?: string[] };

export function addFinalizeCommand(program: Command, exitWith: (code: number) => void): void {
  const command = program
    .command('finalize')
    .description('remove WindGate sessions, or finish publishing a set of files')
    .usage('[options] <profile> [[<batch-id> <flow-id>] <execution-id>], or --set <location> [profile]')
    .argument('[profile]', 'a WindGate profile, or its file')
    .argument('[ids...]', 'without an execution id, every session is removed')
    .option('--set <location>', 'the base path of a set of files; no session is removed; repeatable', collect)
    .option('--out <key=value>', "an option of the set's store; repeatable", collect);
  addFlags(command, LOG_OPTIONS);
  command.action(async (profile: string | undefined, ids: string[], { set, out, ...flags }: Flags) => {
    const isWrong = set ? ids.length > 0 : profile === undefined || out || ids.length === 2 || ids.length > 3;
    if (isWrong) command.error(`error: finalize takes ${command.usage()}`);
    const [executionId, flowId, batchId] = ids.toReversed();
    const [{ logged }, { runFinalize, runFinalizeSets }] = await Promise.all([
      import('../windgate/logged.js'),
      import('../windgate/finalize.js'),
    ]);
    const succeeded = await logged(flags, { batchId, flowId, executionId }, (log) =>
      set
        ? runFinalizeSets(set, pairsToOptions(out ?? [], TARGET_OPTIONS), profile, log)
        : runFinalize(profile!, executionId, log),
    );
    exitWith(succeeded ? EXIT.done : EXIT.failed);
  });
}
