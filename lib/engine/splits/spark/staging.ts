import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { FolderStore, StoreContext } from '../../../core/contracts/file-store.js';
import { isAbandoned, stagingNameFor, targetHashOf } from '../../../core/contracts/temporary-names.js';
import { codeOf, WindlassError } from '../../../core/errors.js';
import { optionName } from '../../../core/options/advice.js';
import { STORES } from '../../../endpoints/drivers.js';
import { below } from '../../../endpoints/files/sets/set-path.js';
import type { StagingAddress } from './staging-address.js';

/** No pattern has a control character, so the staging of a set is never taken for ours. */
const SUBJECT = '\0spark';

/** The file by which a task knows that it sees the driver's folder, and that the run is not over. */
const MARK = 'shared';

const GROUP_WRITE = 0o020;

const CLEANUP_MS = 60_000;

/** The folder of one run's parts, on a store that the driver and the executors share. */
export class Staging {
  private opened: Promise<FolderStore> | undefined;

  constructor(
    readonly address: StagingAddress,
    private readonly context: StoreContext,
  ) {}

  /** Names a new folder, and removes those that killed runs left beside it. */
  static async within(parent: StagingAddress, context: StoreContext): Promise<Staging> {
    const own = stagingNameFor(SUBJECT);
    const staging = new Staging({ ...parent, path: below(parent.path, own) }, context);
    const store = await staging.store();
    const left = (await store.list(parent.path, { depth: 1 }, context))
      .filter(({ name }) => isAbandoned(name) && targetHashOf(name) === targetHashOf(own))
      .map(({ name }) => below(parent.path, name));
    // They may be another user's.
    if (left.length > 0) await store.removeEach(left, context).catch(() => {});
    return staging;
  }

  /** Parts hold whole rows. Executors that run as another user need a umask that lets the group write. */
  async create(): Promise<void> {
    const mark = { name: MARK, chunks: Readable.from([Buffer.from('\n')]) };
    const isPrivate = (process.umask() & GROUP_WRITE) !== 0;
    await (
      await this.store()
    ).writeEach(this.address.path, Readable.from([mark]), this.context, { isPrivate });
  }

  async checkShared(): Promise<void> {
    await buffer(this.chunksOf(MARK)).catch((error: unknown) => {
      if (codeOf(error) !== 'NOT_FOUND') throw error;
      const { root, path } = this.address;
      const message = `it does not see ${root}${path}; ${optionName('staging')} must name a folder that every executor reaches`;
      throw new WindlassError('IO', message);
    });
  }

  async write(name: string, chunks: AsyncIterable<Buffer>): Promise<void> {
    await (await this.store()).writeEach(this.address.path, Readable.from([{ name, chunks }]), this.context);
  }

  async *chunksOf(name: string): AsyncGenerator<Buffer> {
    const file = await (await this.store()).open(below(this.address.path, name), this.context);
    try {
      yield* file.chunks;
    } finally {
      await file.close();
    }
  }

  /** It never fails. */
  async remove(): Promise<void> {
    const context = { signal: AbortSignal.timeout(CLEANUP_MS), warn() {} };
    await (await this.store()).removeEach([this.address.path], context).catch(() => {});
  }

  private store(): Promise<FolderStore> {
    const { storeName, root, options } = this.address;
    return (this.opened ??= storeName ? STORES[storeName](root, options) : STORES.local());
  }
}
