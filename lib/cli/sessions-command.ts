import { type Command, Option } from 'commander';
import { messageOf, printable } from '../core/errors.js';
import { EXIT, exitCodeOf } from './exit-codes.js';
import { collect } from './flags.js';

interface Flags {
  readonly abort?: string[];
  readonly abortAll?: boolean;
  readonly json?: boolean;
}

export function addSessionsCommand(program: Command, exitWith: (code: number) => void): void {
  program
    .command('sessions')
    .description('list or abort the sessions of a WindGate profile')
    .argument('<profile>', 'a WindGate profile, or its file')
    .option('--abort <execution-id>', 'remove this session, unless it is running; repeatable', collect)
    .addOption(new Option('--abort-all', 'remove every session that is not running').conflicts('abort'))
    .option('--json', 'print each session, or log line, as one line of JSON')
    .action(async (profile: string, flags: Flags) =>
      exitWith(
        await sessionsCommand(profile, flags).catch((error: unknown) => {
          console.error(`error: ${printable(messageOf(error))}`);
          return exitCodeOf(error, undefined);
        }),
      ),
    );
}

async function sessionsCommand(profile: string, { abort, abortAll, json }: Flags): Promise<number> {
  const [{ createLog }, { loadProfile }, { abortSessions }, { listSessions }] = await Promise.all([
    import('../jobs/log/create-log.js'),
    import('../windgate/profile.js'),
    import('../windgate/sessions/abort-sessions.js'),
    import('../windgate/sessions/list-sessions.js'),
  ]);
  const log = createLog({ logFormat: json ? 'json' : undefined }, {});
  const loaded = await loadProfile(profile, (message) => log.warn({}, message));
  const directory = loaded.sessionDirectory();
  if (abort || abortAll)
    return (await abortSessions(directory, abort ?? 'all', loaded, log)) ? EXIT.done : EXIT.failed;
  for (const session of await listSessions(directory)) {
    const { executionId, state, since, batchId = '-', flowId = '-' } = session;
    const cells = [executionId, state, since.toISOString(), batchId, flowId];
    console.log(json ? JSON.stringify(session) : cells.map(printable).join('\t'));
  }
  return EXIT.done;
}
