import { createHash, randomUUID } from 'node:crypto';
import type { PendingFile, StoreContext } from '../../../lib/core/contracts/file-store.js';
import { WindlassError } from '../../../lib/core/errors.js';
import { advice } from '../../../lib/core/options/advice.js';
import type { Bucket } from './bucket.js';
import { s3Error, type SdkError, wasRefused } from './errors.js';
import { Multipart } from './multipart.js';
import { MAX_FILE_GIB, MAX_PARTS, MIB, PartBuffer, partSize } from './parts.js';

const BYTES_IN_FLIGHT = 32 * MIB;

/** The metadata key by which an upload recognizes its own object, if the answer to its last request is lost. */
const UPLOAD_ID_KEY = 'windlass-upload';

/** A file of one part is held until it is published. A longer one is sent in parts, and completed then. */
export class Upload implements PendingFile {
  readonly atomic = true;
  private readonly metadata = { [UPLOAD_ID_KEY]: randomUUID() };
  private readonly discarding = new AbortController();
  private readonly signal: AbortSignal;
  private readonly sending: Promise<PartBuffer>[] = [];
  private held: Buffer = Buffer.alloc(0);
  private multipart: Multipart | undefined;

  constructor(
    private readonly bucket: Bucket,
    private readonly key: string,
    private readonly context: StoreContext,
  ) {
    this.signal = AbortSignal.any([context.signal, this.discarding.signal]);
  }

  get heldBytes(): number {
    return this.held.length;
  }

  async write(chunks: AsyncIterable<Buffer>): Promise<void> {
    const { partBytes } = this.bucket;
    let number = 1;
    let part = new PartBuffer(partBytes ?? partSize(number));
    for await (const chunk of chunks) {
      this.signal.throwIfAborted();
      for (let rest = part.take(chunk); rest.length > 0; rest = part.take(rest)) {
        if (number === MAX_PARTS) {
          const most = partBytes ? Math.floor((MAX_PARTS * partBytes) / (1024 * MIB)) : MAX_FILE_GIB;
          const reason = `a file may hold at most ${most} GiB; to allow more, ${advice('out', 'partMiB', 'N')} with a larger N`;
          throw new WindlassError('IO', `cannot write ${this.label}: ${reason}`);
        }
        await this.startSending(number, part);
        number++;
        const size = partBytes ?? partSize(number);
        let spare: PartBuffer | undefined;
        while (this.sending.length * size > BYTES_IN_FLIGHT) spare = await this.sending.shift();
        part = new PartBuffer(size, spare);
      }
    }
    if (number === 1) this.held = part.bytes;
    else await this.startSending(number, part);
    await Promise.all(this.sending);
    this.sending.length = 0;
  }

  publish(): Promise<void> {
    return this.finish((error) => {
      const failure = s3Error(`cannot write ${this.label}`, error);
      if (wasRefused(error)) throw failure;
      throw new WindlassError(
        'COMMIT_UNKNOWN',
        `${failure.message}; it holds its old contents or all of the new`,
      );
    });
  }

  /** Publishes a file that nobody reads yet, so that an uncertain outcome is a plain failure. */
  stage(): Promise<void> {
    return this.finish(this.bucket.failure('write', this.key, this.signal));
  }

  async discard(): Promise<void> {
    this.discarding.abort();
    await Promise.allSettled(this.sending.splice(0));
    const { multipart } = this;
    this.multipart = undefined;
    await multipart?.abort(this.context);
  }

  private get label(): string {
    return this.bucket.label(this.key);
  }

  private async startSending(number: number, part: PartBuffer): Promise<void> {
    const { bucket, key, signal } = this;
    const multipart = (this.multipart ??= await Multipart.begin(bucket, key, signal, this.metadata));
    const sent = bucket.s3
      .uploadPart(
        { ...multipart.target, PartNumber: number, ...checked(part.bytes) },
        { abortSignal: signal },
      )
      .then(
        ({ ETag }) => {
          multipart.record(number, ETag);
          return part;
        },
        bucket.failure('write', key, signal),
      );
    // The error is thrown when this part is awaited.
    sent.catch(() => {});
    this.sending.push(sent);
  }

  private async finish(fail: (error: SdkError) => never): Promise<void> {
    const { bucket, key, metadata, signal: abortSignal } = this;
    abortSignal.throwIfAborted();
    const request =
      this.multipart?.complete(abortSignal) ??
      bucket.s3.putObject({ ...bucket.at(key), Metadata: metadata, ...checked(this.held) }, { abortSignal });
    await request.catch(async (error: SdkError) => {
      if (wasRefused(error) || !(await this.isInPlace())) fail(error);
    });
    this.multipart = undefined;
    this.held = Buffer.alloc(0);
  }

  private isInPlace(): Promise<boolean> {
    const { bucket, key, signal: abortSignal } = this;
    return bucket.s3.headObject(bucket.at(key), { abortSignal }).then(
      ({ Metadata }) => Metadata?.[UPLOAD_ID_KEY] === this.metadata[UPLOAD_ID_KEY],
      () => false,
    );
  }
}

function checked(Body: Buffer): { Body: Buffer; ContentMD5: string } {
  return { Body, ContentMD5: createHash('md5').update(Body).digest('base64') };
}
