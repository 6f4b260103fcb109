import type { DdlGenerator } from '../core/contracts/blueprint.js';
import type { Connect } from '../core/contracts/database.js';
import type { FileStore, FolderStore } from '../core/contracts/file-store.js';
import { streamStore } from './files/stream-store.js';
import type { StoreOptions } from '../core/options/definitions.js';

// The only place that knows the drivers. Each is loaded when a location first needs it.

type DatabaseDriver = () => Promise<{ connect: Connect }>;

const postgres: DatabaseDriver = () => import('../../drivers/databases/postgres/connect.js');
const mysql: DatabaseDriver = () => import('../../drivers/databases/mysql/connect.js');

export const DATABASES = new Map<string, DatabaseDriver>([
  ['postgres', postgres],
  ['postgresql', postgres],
  ['mysql', mysql],
  ['mariadb', mysql],
  ['sqlserver', () => import('../../drivers/databases/sqlserver/connect.js')],
  ['oracle', () => import('../../drivers/databases/oracle/connect.js')],
  ['sqlite', () => import('../../drivers/databases/sqlite/connect.js')],
]);

/** How each kind of database would create a table. */
export const BLUEPRINTS = new Map<string, () => Promise<DdlGenerator>>([
  ['postgres', async () => (await import('../../drivers/databases/postgres/blueprint.js')).blueprint],
  ['mysql', async () => (await import('../../drivers/databases/mysql/blueprint.js')).blueprintOf(false)],
  ['mariadb', async () => (await import('../../drivers/databases/mysql/blueprint.js')).blueprintOf(true)],
  ['sqlserver', async () => (await import('../../drivers/databases/sqlserver/blueprint.js')).blueprint],
  ['oracle', async () => (await import('../../drivers/databases/oracle/blueprint.js')).blueprint],
  ['sqlite', async () => (await import('../../drivers/databases/sqlite/blueprint.js')).blueprint],
]);

export const STORES = {
  local: async (): Promise<FolderStore> => (await import('../../drivers/stores/local/store.js')).localStore,
  folder: async (basePath: string): Promise<FolderStore> =>
    (await import('../../drivers/stores/local/folder.js')).folderStore(basePath),
  webhdfs: async (root: string, options: StoreOptions): Promise<FolderStore> =>
    (await import('../../drivers/stores/webhdfs/store.js')).webhdfsStore(root, options),
  hadoop: async (root: string, options: StoreOptions): Promise<FolderStore> =>
    (await import('../../drivers/stores/hadoop/store.js')).hadoopStore(root, options),
  s3: async (root: string, options: StoreOptions): Promise<FolderStore> =>
    (await import('../../drivers/stores/s3/store.js')).s3Store(root, options),
  stdio: async (): Promise<FileStore> =>
    streamStore(
      () => process.stdin,
      () => process.stdout,
    ),
};

/** Removes what killed runs left of a local file, given its real path. */
export async function removeLocalLeftovers(path: string): Promise<void> {
  await (await import('../../drivers/stores/local/leftovers.js')).removeLeftovers(path);
}
