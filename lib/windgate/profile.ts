import { basename } from 'node:path';
import { quoted, WindlassError, within } from '../core/errors.js';
import { ENVIRONMENT } from '../core/options/variables.js';
import type { Resource } from '../endpoints/endpoint.js';
import { hadoopResource } from './hadoop/hadoop-resource.js';
import { throwHomeRequired, inAsakusaHome } from './home.js';
import { jdbcResource } from './jdbc/jdbc-resource.js';
import { didYouMean } from './nearest.js';
import { type Retry, retryOf } from './process-provider.js';
import { OPTION_KEYS, withOptions } from './profile-options.js';
import { readProperties } from './properties.js';
import { providerOf, RESOURCE_PROVIDERS, SESSION_PROVIDERS, unknownProvider } from './providers.js';
import { Section, type Warn } from './section.js';

/** Its own `retryCount` and `retryInterval` are those of the process `basic`. */
export interface Profile extends Retry {
  readonly resources: ReadonlyMap<string, Resource>;
  readonly processes: ReadonlyMap<string, Retry>;
  readonly maxProcesses: number;
  /** Checked when it is asked for, as `copy` and `run` have no sessions. */
  sessionDirectory(): string;
}

const EXTENSION = '.properties';

/** With `keepUntil`, a resource may keep a program running between transfers, until it fires. */
export async function loadProfile(nameOrPath: string, warn: Warn, keepUntil?: AbortSignal): Promise<Profile> {
  const path = nameOrPath.endsWith(EXTENSION) ? nameOrPath : pathOf(nameOrPath);
  const name = path === nameOrPath ? basename(path, EXTENSION) : nameOrPath;
  const root = new Section(
    await readProperties(path, 'the profile'),
    { ...ENVIRONMENT, values: { ...ENVIRONMENT.values, WINDGATE_PROFILE: name } },
    (message) => warn(`${path}: ${message}`),
  );
  return within(path, () => {
    const core = root.section('core');
    root.warnOfUnknownKeys(['core.', 'session', 'session.', 'process.', 'resource.']);
    core.warnOfUnknownKeys(['maxProcesses', 'maxThreads']);
    root.section('session').warnOfUnknownKeys(['directory']);
    const processes = new Map(declared(root.section('process'), retryOf));
    const resources = declared(root.section('resource'), (group, key) => resourceOf(group, key, keepUntil));
    return {
      ...processes.get('basic'),
      processes,
      resources: new Map([['void', { kind: 'void' }], ...resources]),
      maxProcesses: core.integer('maxProcesses', 1) ?? core.integer('maxThreads', 1) ?? 1,
      sessionDirectory: () => within(path, () => sessionDirectoryOf(root)),
    };
  });
}

function pathOf(name: string): string {
  return (
    inAsakusaHome(`windgate/profile/${name}${EXTENSION}`) ??
    throwHomeRequired(`the profile ${quoted(name)}`, `give the path of its ${EXTENSION} file`)
  );
}

function declared<Item>(group: Section, read: (group: Section, name: string) => Item): [string, Item][] {
  const names = group.names();
  const withProvider = names.filter((name) => group.literal(name) !== undefined);
  for (const name of names) {
    if (!/^[\w-]+$/.test(name)) throw group.refusal(name, 'must be named with letters, digits, _ or -');
    if (!withProvider.includes(name)) {
      const hint = didYouMean(name, withProvider, group.fullKey(''));
      throw new WindlassError('USAGE', `no key names the provider of ${group.fullKey(name)}${hint}`);
    }
  }
  return names.map((name) => [name, read(group, name)]);
}

function sessionDirectoryOf(root: Section): string {
  const className = root.literal('session') ?? root.missing('session');
  if (!providerOf(className, SESSION_PROVIDERS))
    throw root.refusal('session', unknownProvider(className, SESSION_PROVIDERS));
  return root.untrimmed('session.directory') || root.missing('session.directory');
}

/** The resource that the provider named at `key` gives. It may keep a program running until `keepUntil` fires. */
function resourceOf(parent: Section, key: string, keepUntil?: AbortSignal): Resource {
  const resource = providedAt(parent, key, keepUntil);
  return { ...resource, ...withOptions(parent.section(key), resource) };
}

function providedAt(parent: Section, key: string, keepUntil: AbortSignal | undefined): Resource {
  const className = parent.literal(key) ?? parent.missing(key);
  const section = parent.section(key);
  switch (providerOf(className, RESOURCE_PROVIDERS)) {
    case 'local':
      section.warnOfUnknownKeys(['basePath', ...OPTION_KEYS]);
      return { kind: 'folder', basePath: section.text('basePath') ?? section.missing('basePath') };
    case 'jdbc':
      return jdbcResource(section);
    case 'void':
      section.warnOfUnknownKeys([]);
      return { kind: 'void' };
    case 'hadoop':
      return hadoopResource(section, 'direct', keepUntil);
    case 'hadoop over ssh':
      return hadoopResource(section, 'ssh', keepUntil);
    case 'serialized':
      return { kind: 'unusable', reason: 'holds serialized Java objects, which are not supported' };
    default:
      return { kind: 'unusable', reason: unknownProvider(className, RESOURCE_PROVIDERS) };
  }
}
