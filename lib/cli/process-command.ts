import type { Command } from 'commander';
import type { LogOptions } from '../jobs/log/create-log.js';
import { LOG_OPTIONS } from '../core/options/definitions.js';
import { EXIT } from './exit-codes.js';
import { addFlags } from './flags.js';
import { Interruption } from './interruption.js';

type Arguments = [string, string, string, string, string, string, string];

export function addProcessCommand(program: Command, exitWith: (code: number) => void): void {
  const command = program
    .command('process')
    .description("run a gate script, as WindGate's process does")
    .argument('<profile>', 'a WindGate profile, or its file')
    .argument('<session-kind>', 'begin, continue, end or oneshot')
    .argument('<script>', 'a file, or classpath:NAME')
    .argument('<batch-id>')
    .argument('<flow-id>')
    .argument('<execution-id>')
    .argument('<arguments>', 'batch arguments, as k1=v1,k2=v2; may be empty');
  addFlags(command, LOG_OPTIONS);
  command.action(async () => exitWith(await processCommand(command.args as Arguments, command.opts())));
}

async function processCommand(
  [profile, sessionKind, script, batchId, flowId, executionId, batchArguments]: Arguments,
  flags: LogOptions,
): Promise<number> {
  const interruption = new Interruption();
  const [{ logged }, { runProcess }] = await Promise.all([
    import('../windgate/logged.js'),
    import('../windgate/process.js'),
  ]);
  const ids = { batchId, flowId, executionId };
  const succeeded = await logged(flags, ids, (log) =>
    runProcess({ profile, sessionKind, script, batchArguments, ...ids }, log, interruption.signal),
  );
  interruption.stop();
  return succeeded ? EXIT.done : EXIT.failed;
}
