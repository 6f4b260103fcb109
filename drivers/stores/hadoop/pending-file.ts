import { posix } from 'node:path';
import type { Access, PendingFile } from '../../../lib/core/contracts/file-store.js';
import { leftoverTest, temporaryPathFor } from '../../../lib/core/contracts/temporary-names.js';
import { messageOf, WindlassError } from '../../../lib/core/errors.js';
import type { Hadoop } from './hadoop.js';
import { confirmLength, statEach, type Status, type Statuses } from './listing.js';
import { argumentOf, commandsFor, COPYING, isPlain, normalPath } from './paths.js';
import { upload } from './uploading.js';

/** How long cleaning up may take. */
export const CLEANUP_MS = 20_000;

/** A file written under a temporary name beside the one that it replaces. */
export class HadoopPendingFile implements PendingFile {
  readonly atomic = true;
  private readonly path: string;
  private readonly label: string;
  private readonly temporary: string;
  /** `-mv` cannot give a name that looks like a glob, so such a file has its name already, in a temporary folder. */
  private readonly staged: string;
  private old: Status | undefined;
  private leftovers: string[] = [];
  private pathsToRemove: string[] = [];

  private constructor(
    private readonly hadoop: Hadoop,
    path: string,
    private readonly signal: AbortSignal,
    private readonly isPrivate: boolean,
  ) {
    this.path = normalPath(path);
    this.label = hadoop.labelOf(path);
    this.temporary = temporaryPathFor(this.path);
    this.staged = isPlain(path) ? this.temporary : posix.join(this.temporary, posix.basename(path));
  }

  static async create(
    hadoop: Hadoop,
    path: string,
    signal: AbortSignal,
    access: Access = {},
  ): Promise<PendingFile> {
    const file = new HadoopPendingFile(hadoop, path, signal, access.isPrivate === true);
    if (path.endsWith('/')) throw file.isFolder();
    await file.refreshStatus();
    return file;
  }

  async write(chunks: AsyncIterable<Buffer>): Promise<void> {
    this.pathsToRemove = [this.temporary, this.temporary + COPYING];
    const sent = await upload(this.hadoop, `write ${this.label}`, this.staged, chunks, this.signal);
    if (this.isPrivate)
      await this.hadoop.run(`write ${this.label}`, `fs -chmod 600 ${argumentOf(this.staged)}`, this.signal);
    const found = await this.refreshStatus(argumentOf(posix.dirname(this.path), '.windlass-*'));
    confirmLength(this.label, found.get(this.staged), sent);
    const isLeftover = leftoverTest(this.path);
    this.leftovers = [...found.keys()].filter((path) => isLeftover(posix.basename(path, COPYING)));
  }

  /** `-mv` does not overwrite. Both steps are one script, which goes on even if this process is killed between them. */
  async publish(): Promise<void> {
    const { hadoop, path, staged, old } = this;
    const inFolder = staged !== this.temporary;
    const move = `fs -mv ${argumentOf(staged)} ${argumentOf(inFolder ? posix.dirname(path) : path)}`;
    const call = await hadoop.connect(`write ${this.label}`, this.signal);
    try {
      await hadoop.runOn(call, old ? `fs -rm -f -skipTrash ${argumentOf(path)} && ${move}` : move);
    } catch (cause) {
      // A listing proves nothing while the script may still be running.
      const found = 'status' in call.exit! ? await this.refreshStatus().catch(() => undefined) : undefined;
      if (!found?.has(staged) || (old && !this.old)) throw this.unknown(cause);
      if (old || !this.old) throw cause;
      // Another run has made the file since this one looked.
      await this.publish();
      return;
    }
    this.pathsToRemove = [...(inFolder ? [this.temporary] : []), ...this.leftovers];
    await this.discard();
  }

  async discard(): Promise<void> {
    const commands = commandsFor('-rm -r -f -skipTrash', this.pathsToRemove.splice(0));
    if (commands.length > 0)
      await this.hadoop.run('tidy up', commands.join('\n'), AbortSignal.timeout(CLEANUP_MS)).catch(() => {});
  }

  private async refreshStatus(...more: string[]): Promise<Statuses> {
    const words = [argumentOf(this.path), argumentOf(this.staged), ...more];
    const found = await statEach(this.hadoop, `write ${this.label}`, words, this.signal);
    this.old = found.get(this.path);
    if (this.old?.isFolder) throw this.isFolder();
    return found;
  }

  private isFolder(): WindlassError {
    return new WindlassError('IO', `cannot write ${this.label}: it is a folder`);
  }

  /** The staged file is kept, as it may be all that there is. */
  private unknown(cause: unknown): WindlassError {
    this.pathsToRemove = [];
    return unknownOutcome(this.hadoop.labelOf(this.staged), cause);
  }
}

export function unknownOutcome(stagedLabel: string, cause: unknown): WindlassError {
  const state = `the file may be missing, with its new contents in ${stagedLabel}; run again`;
  return new WindlassError('COMMIT_UNKNOWN', `${messageOf(cause)}; ${state}`, { cause });
}
