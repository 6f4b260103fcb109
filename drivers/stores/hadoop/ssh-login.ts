import { readFile } from 'node:fs/promises';
import { homedir, userInfo } from 'node:os';
import ssh2, { type ParsedKey } from 'ssh2';
import { codeOf, messageOf, WindlassError } from '../../../lib/core/errors.js';
import { KnownHost } from './known-hosts.js';
import type { HadoopOptions } from './options.js';

const USER_HOSTS = '~/.ssh/known_hosts';
const SYSTEM_HOSTS = '/etc/ssh/ssh_known_hosts';

export interface Login {
  readonly label: string;
  readonly username: string;
  readonly host: string;
  readonly port: number;
  readonly key: ParsedKey;
  readonly knownHost: KnownHost;
  readonly knownHostsFile: string;
}

/** Reads the files that logging in needs. Unlocking a key is slow by design, so this is done once. */
export async function loginOf({
  ssh = '',
  privateKey,
  passPhrase,
  knownHosts,
}: HadoopOptions): Promise<Login> {
  const [, user, bracketed, plain, digits = '22'] =
    /^(?:([^:\s]+)@)?(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d+))?$/i.exec(ssh) ?? [];
  const host = bracketed ?? plain;
  const port = Number(digits);
  if (host === undefined || port < 1 || port > 65_535)
    throw new WindlassError('USAGE', 'ssh must be user@host:port, where user and port may be left out');
  if (privateKey === undefined) throw new WindlassError('USAGE', 'ssh needs privateKey, the file of a key');
  const files = knownHosts === undefined ? [USER_HOSTS, SYSTEM_HOSTS] : [knownHosts];
  const texts = await Promise.all(files.map((file) => read('knownHosts', file, knownHosts === undefined)));
  return {
    label: `ssh://${ssh}`,
    username: user ?? userInfo().username,
    host,
    port,
    key: decryptKey(await read('privateKey', privateKey), privateKey, passPhrase),
    knownHost: new KnownHost(texts.join('\n'), host, port),
    knownHostsFile: files[0]!,
  };
}

async function read(option: string, path: string, isOptional = false): Promise<string> {
  if (path.includes('PRIVATE KEY')) throw new WindlassError('USAGE', `${option} takes a file, not the key`);
  try {
    return await readFile(path.replace(/^~(?=\/)/, homedir), 'utf8');
  } catch (cause) {
    if (isOptional && codeOf(cause) === 'ENOENT') return '';
    throw new WindlassError('USAGE', `cannot read ${option}: ${messageOf(cause)}`, { cause });
  }
}

function decryptKey(text: string, path: string, passPhrase: string | undefined): ParsedKey {
  const [key] = [ssh2.utils.parseKey(text, passPhrase || undefined)].flat();
  if (key instanceof Error) throw new WindlassError('USAGE', `cannot use the key ${path}: ${key.message}`);
  if (!key?.isPrivateKey()) throw new WindlassError('USAGE', `${path} is not a private key`);
  return key;
}
