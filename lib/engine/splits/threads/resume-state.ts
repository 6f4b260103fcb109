import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { crc32 } from 'node:zlib';
import type { ListedFile } from '../../../core/contracts/file-store.js';
import type { Split } from '../../../core/contracts/split.js';
import { codeOf, WindlassError } from '../../../core/errors.js';
import type { Attempt } from '../../attempt/attempt.js';
import { WrongGuess } from '../../guess/guessed-check.js';
import type { Transfer } from '../../spec.js';
import type { TaskResult } from '../part.js';
import type { TaskSpec } from '../task.js';
import { fingerprintOf } from './fingerprint.js';
import type { WorkFolder } from './work-folder.js';

/** The parts of every earlier version can still be read. */
const VERSION = 2;
const MANIFEST = 'state.json';
const COMMITTING = 'committing';

interface Manifest {
  readonly version: number;
  readonly files: readonly ListedFile[];
  readonly splitBytes: number;
  /** The types were guessed from every row. */
  readonly thorough: boolean;
  readonly fingerprint: string;
}

interface Finished {
  readonly split: Split;
  readonly outcome: TaskResult;
}

/** What a later run needs to use this one's parts. A file of it that is not whole counts as missing. */
export class ResumeState {
  splitBytes: number | undefined;
  private earlier: Manifest | undefined;
  private isCommitting = false;
  private asked = 0;
  private reused = 0;

  private constructor(
    private readonly folder: WorkFolder,
    private readonly files: readonly ListedFile[],
    private readonly transfer: Transfer,
    private readonly attempt: Attempt,
  ) {}

  /** An earlier run's parts that may be stale are made again. It refuses only what could repeat rows. */
  static async open(
    folder: WorkFolder,
    files: readonly ListedFile[],
    transfer: Transfer,
    attempt: Attempt,
  ): Promise<ResumeState> {
    const state = new ResumeState(folder, files, transfer, attempt);
    const earlier = (state.earlier = await state.read<Manifest>(MANIFEST));
    if (!earlier) return state;
    if (earlier.version > VERSION)
      throw state.refusal(`its state has version ${earlier.version}, which a later Windlass wrote`);
    if (addsRows(transfer) && (await state.read(COMMITTING)))
      throw state.refusal('it had begun to commit, so the target may have its rows already');
    const changed = firstDifference(earlier.files, files) ?? firstDifference(files, earlier.files);
    if (changed !== undefined) {
      state.startOver(`${changed} has changed, come or gone since`);
      return state;
    }
    if (earlier.thorough) {
      if (attempt.guess.canGuessAgain) throw new WrongGuess('');
      // An attempt that cannot guess again has looked at every row already.
      attempt.guess.scanWholeSource = true;
    }
    state.splitBytes = earlier.splitBytes;
    return state;
  }

  async begin(spec: TaskSpec): Promise<void> {
    const {
      earlier,
      files,
      splitBytes,
      attempt: { scanWholeSource: thorough },
    } = this;
    const fingerprint = await fingerprintOf(spec, this.transfer);
    if (earlier?.thorough === thorough) {
      if (earlier.fingerprint === fingerprint) {
        if (earlier.version < VERSION) await this.write(MANIFEST, { ...earlier, version: VERSION });
        return;
      }
      this.startOver(
        'the options, the operators, their inputs or the columns of the target may have changed since',
      );
    }
    this.earlier = undefined;
    await this.folder.empty();
    await this.write(MANIFEST, {
      version: VERSION,
      files,
      splitBytes: splitBytes!,
      thorough,
      fingerprint,
    } satisfies Manifest);
  }

  /** The outcome of a split whose part is there and whole. */
  async finished(index: number, split: Split): Promise<TaskResult | undefined> {
    const kept = this.earlier && (await this.read<Finished>(`${index}.json`));
    if (!kept || JSON.stringify(kept.split) !== JSON.stringify(split)) return undefined;
    let checksum = 0;
    try {
      for await (const chunk of this.folder.chunksOf(index)) checksum = crc32(chunk, checksum);
    } catch {
      return undefined;
    }
    if (checksum !== kept.outcome.checksum) return undefined;
    this.reused++;
    return kept.outcome;
  }

  finish(index: number, split: Split, outcome: TaskResult): Promise<void> {
    this.asked++;
    return this.write(`${index}.json`, { split, outcome } satisfies Finished);
  }

  report(): void {
    const { reused, asked, earlier } = this;
    if (earlier) this.attempt.warn(`resumed: ${reused} of ${reused + asked} splits were finished already`);
  }

  /** A crash after the commit leaves this, where it would else leave a state that repeats the rows. */
  async markCommitting(): Promise<void> {
    if (!addsRows(this.transfer)) return;
    this.isCommitting = true;
    await this.write(COMMITTING, true, true);
  }

  /** It never fails. */
  async failed(error: unknown): Promise<void> {
    if (this.isCommitting && codeOf(error) !== 'COMMIT_UNKNOWN')
      await rm(join(this.folder.path, COMMITTING)).catch(() => {});
  }

  private startOver(reason: string): void {
    this.earlier = undefined;
    this.attempt.warn(`the splits of the interrupted run were done again, as ${reason}`);
  }

  private refusal(reason: string): WindlassError {
    return new WindlassError(
      'UNSAFE',
      `the interrupted run cannot be resumed: ${reason}; to start anew, remove ${this.folder.path}`,
    );
  }

  private read<Value>(name: string): Promise<Value | undefined> {
    return readFile(join(this.folder.path, name), 'utf8')
      .then((text) => JSON.parse(text) as Value)
      .catch(() => undefined);
  }

  private write(name: string, value: unknown, flush = false): Promise<void> {
    return writeFile(join(this.folder.path, name), JSON.stringify(value), { mode: 0o600, flush }).catch(
      this.folder.failed,
    );
  }
}

/** The path of a file that the others lack, or have otherwise. */
function firstDifference(files: readonly ListedFile[], others: readonly ListedFile[]): string | undefined {
  const byPath = new Map(others.map((file) => [file.path, file]));
  return files.find((file) => !isDeepStrictEqual(file, byPath.get(file.path)))?.path;
}

/** Loading the same rows twice gives another result than once. */
function addsRows({ target, spec }: Transfer): boolean {
  const { mode = target.kind === 'table' ? target.defaults?.mode : undefined } = spec.target.options;
  return !spec.incremental && target.kind !== 'file' && (mode === undefined || mode === 'append');
}
