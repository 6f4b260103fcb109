import { once } from 'node:events';
import { Socket } from 'node:net';
import ssh2, {
  type Client,
  type ClientChannel,
  type PublicKeyAuthMethod,
  type ServerHostKeyAlgorithm,
} from 'ssh2';
import { connectError } from '../../../lib/core/contracts/server-error.js';
import { messageOf } from '../../../lib/core/errors.js';
import { isNetworkError } from '../../shared/network.js';
import { fingerprintOf } from './known-hosts.js';
import { type HadoopOptions, timeoutMsOf } from './options.js';
import { type ShellExit, GRACE_MS, type OpenShell, type Shell } from './shell.js';
import { type Login, loginOf } from './ssh-login.js';

/** Any login shell reads this alike. WindGate has bash read env.sh, so a site's file may depend on it. */
const COMMAND = `exec sh -c 'command -v bash >/dev/null && exec bash -s; exec sh -s'`;

const KEEP_ALIVES = 6;

/** Each way of signing, with the type of its key. */
const ALGORITHMS: readonly (readonly [ServerHostKeyAlgorithm, string])[] = [
  ['ssh-ed25519', 'ssh-ed25519'],
  ['ecdsa-sha2-nistp256', 'ecdsa-sha2-nistp256'],
  ['ecdsa-sha2-nistp384', 'ecdsa-sha2-nistp384'],
  ['ecdsa-sha2-nistp521', 'ecdsa-sha2-nistp521'],
  ['rsa-sha2-512', 'ssh-rsa'],
  ['rsa-sha2-256', 'ssh-rsa'],
  ['ssh-rsa', 'ssh-rsa'],
];

/** Each shell has a connection of its own, which ends with it. */
export async function sshShells(options: HadoopOptions): Promise<OpenShell> {
  const login = await loginOf(options);
  return (signal) => sshShell(login, timeoutMsOf(options), signal);
}

async function sshShell(login: Login, timeoutMs: number, signal: AbortSignal): Promise<Shell> {
  const { label, username, host, port, key, knownHost, knownHostsFile } = login;
  const client = new ssh2.Client();
  const socket = new Socket().setNoDelay();
  let failure: unknown;
  let hostKeyError: string | undefined;
  const broken = new AbortController();
  const disconnect = (error?: unknown): void => {
    failure ??= error;
    socket.destroy();
    broken.abort();
  };
  client.on('error', disconnect).on('close', disconnect);
  const isKnown = ([, type]: (typeof ALGORITHMS)[number]): number => Number(knownHost.types.includes(type));

  try {
    client.connect({
      sock: socket.connect(port, host),
      username,
      authHandler: [{ type: 'publickey', username, key } as PublicKeyAuthMethod],
      // A server shows only one of its keys, the first that is asked for.
      algorithms: {
        serverHostKey: ALGORITHMS.toSorted((a, b) => isKnown(b) - isKnown(a)).map(([name]) => name),
      },
      hostVerifier(hostKey: Buffer): boolean {
        const problem = knownHost.objectionTo(hostKey);
        if (problem) hostKeyError = `its host key ${fingerprintOf(hostKey)} ${problem} ${knownHostsFile}`;
        return !problem;
      },
      readyTimeout: timeoutMs,
      keepaliveInterval: timeoutMs / (KEEP_ALIVES + 1) || 10_000,
      keepaliveCountMax: timeoutMs ? KEEP_ALIVES : Infinity,
    });
    const waiting = { signal: AbortSignal.any([signal, broken.signal]) };
    await once(client, 'ready', waiting);
    return await new Promise<Shell>((resolve, reject) => {
      waiting.signal.addEventListener('abort', () => reject(new Error('the connection was closed')));
      client.exec(COMMAND, (error, channel) => {
        if (error) reject(error);
        else resolve(shellOn(client, channel, broken.signal, disconnect, () => failure));
      });
    });
  } catch (error) {
    disconnect(broken.signal.aborted ? new Error('the connection was closed') : error);
    signal.throwIfAborted();
    if (hostKeyError) throw connectError(label, new Error(hostKeyError), false);
    const level = (failure as { level?: string }).level;
    if (level === 'client-authentication')
      throw connectError(label, new Error(`it does not accept the key for ${username}`), false);
    throw connectError(label, failure, isNetworkError(failure) || level !== 'handshake');
  }
}

function shellOn(
  client: Client,
  channel: ClientChannel,
  broken: AbortSignal,
  disconnect: () => void,
  failure: () => unknown,
): Shell {
  let exit: ShellExit | undefined;
  channel.on('error', () => {});
  channel.once('exit', (status: number | null, signal: string) => {
    exit = status === null ? { signal } : { status };
  });
  const ended = new Promise<ShellExit>((resolve) => {
    const finish = (): void => {
      resolve(exit ?? { lost: `the SSH connection was lost${failure() ? `: ${messageOf(failure())}` : ''}` });
      client.end();
      disconnect();
    };
    channel.once('close', finish);
    broken.addEventListener('abort', finish);
  });

  function stop(): void {
    if (broken.aborted) return;
    // Not every server passes a signal on. An upload then ends with its input, and is awaited so that it can be removed.
    channel.signal('TERM');
    if (channel.writableEnded) disconnect();
    else channel.end();
    setTimeout(disconnect, GRACE_MS).unref();
  }

  return { stdin: channel, stdout: channel, stderr: channel.stderr, ended, stop };
}
