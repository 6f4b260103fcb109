import { posix } from 'node:path';
import {
  ChangedError,
  type Entry,
  type FileStore,
  isFolderStore,
  type ListedFile,
  type StoreContext,
} from '../../core/contracts/file-store.js';
import { isStagingName } from '../../core/contracts/temporary-names.js';
import { codeOf, WindlassError } from '../../core/errors.js';
import { advice } from '../../core/options/advice.js';
import type { FileSourceOptions } from '../../core/options/definitions.js';
import type { FileEndpoint } from './file-endpoint.js';
import { absoluteOf, pathsAbove } from './sets/above-base.js';
import type { Base } from './sets/commit-mark.js';
import { InputPattern } from './sets/input-pattern.js';
import { withoutOwnOutputs } from './sets/own-outputs.js';
import { partialPublishError } from './sets/recovery.js';
import { below, type SetPath, setPathOf } from './sets/set-path.js';
import { refuseLoggedTable, TABLE_LOGS } from './sets/table-logs.js';
import { isWorkFile, isWorkFolder } from './sets/work-files.js';
import { isSameVersion } from './source-files.js';

const STAGING_PREFIX = '_windlass-';

export interface FoundSet {
  /** In the order in which they are read. */
  readonly files: readonly ListedFile[];
  /** The base path, if a pattern found the files. */
  readonly base?: string;
  /** Lists the files as they are now. It fails if another run is replacing them. */
  readonly listAgain: () => Promise<readonly ListedFile[]>;
}

/** Finds the files of a set. Returns undefined if the endpoint names one file. */
export async function findFiles(
  endpoint: FileEndpoint,
  options: FileSourceOptions,
  store: FileStore,
  context: StoreContext,
): Promise<FoundSet | undefined> {
  if (!isFolderStore(store)) return undefined;
  const { select } = endpoint;
  if (select) return { files: await select(store, context), listAgain: () => select(store, context) };
  const set = setPathOf(endpoint, options, 'source');
  if (!set) return undefined;
  const namesFile = async (): Promise<boolean> =>
    options.resourcePattern === undefined && (await exists(store, endpoint.path, context));
  try {
    const found = await matching(
      { store, root: endpoint.root, base: set.base },
      endpoint,
      set,
      options,
      context,
    );
    return found.files.length === 0 && (await namesFile()) ? undefined : found;
  } catch (error) {
    if (codeOf(error) === 'USAGE' && (await namesFile())) return undefined;
    throw error;
  }
}

export function noMatch({ label }: FileEndpoint, { resourcePattern }: FileSourceOptions): WindlassError {
  const pattern = resourcePattern === undefined ? label : `${resourcePattern} in ${label}`;
  return new WindlassError(
    'NOT_FOUND',
    `no file matches ${pattern}; if that is allowed, ${advice('in', 'optional', true)}`,
  );
}

async function matching(
  folder: Base,
  endpoint: FileEndpoint,
  set: SetPath,
  { ignoreTableLog, optional }: FileSourceOptions,
  context: StoreContext,
): Promise<FoundSet> {
  const { store, root, base } = folder;
  const wanted = new InputPattern(set.pattern);
  const enters = (name: string): boolean => wanted.enters(name) && !isWorkFolder(name, set.pattern);
  const pathOf = (name: string): string => absoluteOf(root, below(base, name));

  /** Lists the matching files, and the staging folders and table logs in and above the base path. */
  async function list(prefixes: readonly string[]): Promise<{ files: ListedFile[]; nearbyPaths: string[] }> {
    const [entries, above] = await Promise.all([
      store.list(base, { depth: wanted.depth, enters, followsLinks: true }, context),
      pathsAbove(folder, prefixes, context),
    ]);
    const within = entries.filter(({ name }) =>
      prefixes.some((start) => posix.basename(name).startsWith(start)),
    );
    const nearbyPaths = [...above, ...within.map(({ name }) => pathOf(name))];
    const busy = await partialPublishError(folder, nearbyPaths.filter(isStaging), wanted, context);
    if (busy) throw busy;
    return { files: filesOf(entries, wanted, set), nearbyPaths };
  }

  const listAgain = async (): Promise<ListedFile[]> => (await list([STAGING_PREFIX])).files;
  const { files, nearbyPaths } = await list([STAGING_PREFIX, ...TABLE_LOGS.keys()]);
  // A run that was staging files may have published them during the listing, leaving it incomplete.
  if (nearbyPaths.some(isStaging) && !areSame(files, await listAgain()))
    throw new ChangedError(endpoint.label);
  const inputs = withoutOwnOutputs(files, endpoint, set, context);
  if (inputs.length === 0 && files.length > 0 && !optional)
    throw new WindlassError('NOT_FOUND', `${endpoint.label} matches only what the run itself writes`);
  if (!ignoreTableLog) {
    const paths = inputs.map(({ path }) => absoluteOf(root, path));
    await refuseLoggedTable(folder, paths, nearbyPaths, context);
  }
  return { files: inputs, base, listAgain };
}

function isStaging(path: string): boolean {
  return isStagingName(posix.basename(path));
}

function filesOf(entries: readonly Entry[], wanted: InputPattern, { base, pattern }: SetPath): ListedFile[] {
  return entries
    .filter(
      ({ name, isFolder, size }) => !isFolder && wanted.matches(name) && !isWorkFile(name, size, pattern),
    )
    .map((entry) => ({ ...entry, order: Buffer.from(entry.name) }))
    .toSorted((a, b) => a.order.compare(b.order))
    .map(({ name, size, version }) => ({ path: below(base, name), size, version }));
}

function areSame(a: readonly ListedFile[], b: readonly ListedFile[]): boolean {
  return (
    a.length === b.length && a.every((file, at) => file.path === b[at]!.path && isSameVersion(file, b[at]!))
  );
}

function exists(store: FileStore, path: string, context: StoreContext): Promise<boolean> {
  return store.open(path, context).then(
    (file) => file.close().then(() => true),
    () => false,
  );
}
