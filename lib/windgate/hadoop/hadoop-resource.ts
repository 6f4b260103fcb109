import { posix } from 'node:path';
import type { Resource } from '../../endpoints/endpoint.js';
import { codeOf, messageOf } from '../../core/errors.js';
import type { StoreOptions } from '../../core/options/definitions.js';
import { OPTION_KEYS } from '../profile-options.js';
import type { Section } from '../section.js';
import { DEFAULT_BASE, hadoopFile, type HadoopSite, parseUri } from './hadoop-file.js';

const KEYS = ['basePath', 'compression', 'optional', 'timeout', 'useCommand', 'env.', ...OPTION_KEYS];
const SSH_KEYS = ['user', 'host', 'port', 'privateKey', 'passPhrase', 'knownHosts', 'target'];

/** WindGate's stock profile declares a Hadoop resource, so an error in its keys fails only the transfers that use it. */
export function hadoopResource(
  section: Section,
  access: 'direct' | 'ssh',
  keepUntil?: AbortSignal,
): Resource {
  section.warnOfUnknownKeys(access === 'ssh' ? [...KEYS, ...SSH_KEYS] : KEYS);
  for (const key of access === 'ssh' ? ['compression', 'basePath'] : ['compression'])
    if (section.literal(key) !== undefined)
      section.warn(`${section.fullKey(key)} has no effect, as in WindGate`);
  try {
    const site = { ...siteOf(section, access), keepUntil };
    return { kind: 'files', fileAt: (path) => hadoopFile(site, path) };
  } catch (error) {
    if (codeOf(error) !== 'USAGE') throw error;
    return { kind: 'unusable', reason: `cannot be used: ${messageOf(error)}` };
  }
}

function siteOf(section: Section, access: 'direct' | 'ssh'): HadoopSite {
  const path = access === 'direct' ? (section.text('basePath') ?? '') : '';
  return {
    base: parseUri(path) ?? { ...DEFAULT_BASE, path },
    options: {
      env: variablesOf(section.section('env')),
      timeout: section.integer('timeout', 0, 86_400),
      ...(access === 'ssh' && sshOptionsOf(section)),
    },
    optional: flagOf(section, 'optional'),
    useCommand: flagOf(section, 'useCommand') || access === 'ssh',
  };
}

function flagOf(section: Section, key: string): boolean {
  const word = section.text(key)?.toLowerCase() ?? 'false';
  if (word !== 'true' && word !== 'false') throw section.refusal(key, 'must be true or false');
  return word === 'true';
}

function variablesOf(env: Section): Record<string, string> {
  return Object.fromEntries(
    env.keys().flatMap((name) => {
      if (/^[a-z_]\w*$/i.test(name)) return [[name, env.untrimmed(name)]];
      env.warn(`${env.fullKey(name)} is ignored, because no shell variable can have that name`);
      return [];
    }),
  );
}

function sshOptionsOf(section: Section): StoreOptions {
  const required = (key: string): string => section.text(key) ?? section.missing(key);
  const host = required('host');
  const port = section.integer('port', 1, 65_535) ?? 22;
  const target = section.text('target');
  return {
    ssh: `${required('user')}@${/^[\da-f.]*:/i.test(host) ? `[${host}]` : host}:${port}`,
    privateKey: required('privateKey'),
    passPhrase: section.text('passPhrase'),
    knownHosts: section.text('knownHosts'),
    envFile: target && posix.join(target, 'conf/env.sh'),
  };
}
