import type { FolderStore, ListedFile, OpenFile } from '../../../../lib/core/contracts/file-store.js';
import { WindlassError } from '../../../../lib/core/errors.js';
import type { Hadoop } from '../hadoop.js';
import { checkNameable, checkWritable } from '../paths.js';
import { listTree, statusOf } from './listing.js';
import { createFile } from './pending-file.js';
import { checkUnchanged, chunksOf } from './reading.js';
import { type Lease, SharedRelay } from './shared-relay.js';

type Methods = Required<Pick<FolderStore, 'open' | 'create' | 'list' | 'openEach'>>;

/** Lists, reads and writes through a relay, or by `commands` if the launcher will not run one. */
export function relayed(hadoop: Hadoop, commands: Methods, keepUntil: AbortSignal | undefined): Methods {
  const shared = SharedRelay.of(hadoop, keepUntil);

  async function leaseFor(verb: string, path: string, signal: AbortSignal): Promise<Lease | undefined> {
    checkNameable(hadoop.labelOf(path), path);
    return shared.lease(`${verb} ${hadoop.labelOf(path)}`, signal);
  }

  async function open({ relay, release }: Lease, path: string, signal: AbortSignal): Promise<OpenFile> {
    const label = hadoop.labelOf(path);
    const status = await statusOf(relay, `read ${label}`, path, signal);
    if (!status) throw new WindlassError('NOT_FOUND', `cannot read ${label}: no such file or directory`);
    if (status.isFolder) throw new WindlassError('IO', `cannot read ${label}: it is a folder`);
    const file: ListedFile = { path, size: status.size, version: status.version };
    return {
      chunks: chunksOf(relay, label, file, signal),
      size: file.size,
      version: file.version,
      async checkUnchanged() {
        const lease = await leaseFor('read', path, signal);
        if (!lease) throw new WindlassError('IO', `cannot read ${label}: hadoop no longer starts`);
        await checkUnchanged(lease.relay, label, file, signal).finally(lease.release);
      },
      close: release,
    };
  }

  return {
    async open(path, context) {
      const lease = await leaseFor('read', path, context.signal);
      return lease
        ? releasedOnFailure(lease, open(lease, path, context.signal))
        : commands.open(path, context);
    },
    async create(path, context, access) {
      checkWritable(hadoop.labelOf(path), path);
      const lease = await leaseFor('write', path, context.signal);
      if (!lease) return commands.create(path, context, access);
      return releasedOnFailure(lease, createFile(hadoop, lease, path, context.signal, access));
    },
    async list(folder, reach, context) {
      const lease = await leaseFor('list', folder, context.signal);
      if (!lease) return commands.list(folder, reach, context);
      const task = `list ${hadoop.labelOf(folder)}`;
      return listTree(lease.relay, task, folder, reach, context.signal).finally(lease.release);
    },
    async *openEach(files, context) {
      const lease = files[0] && (await leaseFor('read', files[0].path, context.signal));
      if (!lease) {
        yield* commands.openEach(files, context);
        return;
      }
      try {
        for (const file of files) {
          const chunks = chunksOf(lease.relay, hadoop.labelOf(file.path), file, context.signal);
          yield { chunks, size: file.size, version: file.version, close: async () => {} };
        }
      } finally {
        await lease.release();
      }
    },
  };
}

function releasedOnFailure<Result>(lease: Lease, work: Promise<Result>): Promise<Result> {
  return work.catch(async (error: unknown) => {
    await lease.release();
    throw error;
  });
}
