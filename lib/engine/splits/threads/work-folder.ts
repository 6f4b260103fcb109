import { createReadStream } from 'node:fs';
import { lstat, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import {
  isExpired,
  isStagingName,
  ownerOf,
  stagingNameFor,
  startOf,
  targetHashOf,
} from '../../../core/contracts/temporary-names.js';
import { messageOf, WindlassError } from '../../../core/errors.js';
import { optionName } from '../../../core/options/advice.js';
import type { Endpoint } from '../../../endpoints/endpoint.js';

/** Sets it apart from the staging of a set of files, which may be in the same folder. */
const SUFFIX = '.splits';

const READ_BYTES = 1024 * 1024;

/** The folders that this process is using. */
const inUse = new Set<string>();

/** A private folder for the parts of one run. Its name tells the transfer and the run that owns it. */
export class WorkFolder {
  readonly path: string;
  private readonly parent: string;
  private readonly name: string;

  constructor(staging: string | undefined, { source, target }: Record<'source' | 'target', Endpoint>) {
    if (/^\w+:\/\//.test(staging ?? ''))
      throw new WindlassError('USAGE', 'threads need a local folder for staging');
    this.parent = resolve(staging ?? tmpdir());
    this.name = stagingNameFor([source, target].map(publicIdentity).join('\n'));
    this.path = join(this.parent, this.name + SUFFIX);
  }

  /** Removes what ended runs of the transfer have left. With `resume`, the latest becomes this folder instead. */
  async takeOver(resume: boolean): Promise<void> {
    inUse.add(this.name);
    const names = (await readdir(this.parent).catch(() => []))
      .filter((name) => name.endsWith(SUFFIX))
      .map((name) => name.slice(0, -SUFFIX.length))
      .filter((name) => isStagingName(name) && !inUse.has(name))
      .toSorted((a, b) => startOf(b) - startOf(a));
    let isWanted = resume;
    for (const name of names) {
      const path = join(this.parent, name + SUFFIX);
      const owner = ownerOf(name);
      const isSame = targetHashOf(name) === targetHashOf(this.name);
      if (owner === 'running' && !isSame) continue;
      // Anyone can put a folder of such a name in a shared place.
      const stats = await lstat(path).catch(() => undefined);
      if (!stats?.isDirectory() || stats.uid !== (process.getuid?.() ?? stats.uid)) continue;
      if (isSame && isWanted && owner !== 'running') {
        // Of two runs that try this, one succeeds.
        isWanted = await rename(path, this.path).then(
          () => false,
          () => true,
        );
      } else if ((isSame && owner !== 'running' && owner !== 'elsewhere') || isExpired(name))
        await remove(path);
    }
  }

  async create(): Promise<void> {
    await mkdir(this.path, { recursive: true, mode: 0o700 }).catch(this.failed);
  }

  async empty(): Promise<void> {
    await remove(this.path);
    await this.create();
  }

  partPath(index: number): string {
    return join(this.path, `${index}.part`);
  }

  async *chunksOf(index: number): AsyncGenerator<Buffer> {
    try {
      yield* createReadStream(this.partPath(index), { highWaterMark: READ_BYTES });
    } catch (error) {
      this.failed(error);
    }
  }

  removePart(index: number): Promise<void> {
    return remove(this.partPath(index));
  }

  /** It never fails. */
  async release(keep: boolean): Promise<void> {
    if (!keep) await remove(this.path);
    inUse.delete(this.name);
  }

  readonly failed = (cause: unknown): never => {
    if (cause instanceof WindlassError) throw cause;
    const message = `cannot stage splits in ${this.parent}, which ${optionName('staging')} chooses: ${messageOf(cause)}`;
    throw new WindlassError('IO', message, { cause });
  };
}

/** It has no password, which may have changed since. */
function publicIdentity(endpoint: Endpoint): string {
  return endpoint.kind === 'table' && !endpoint.locksWholeDatabase ? endpoint.label : endpoint.identity;
}

function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true }).catch(() => {});
}
