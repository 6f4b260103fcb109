import type { CompletedPart } from '@aws-sdk/client-s3';
import type { StoreContext } from '../../../lib/core/contracts/file-store.js';
import { closingSignal } from '../../shared/watchdog.js';
import type { Bucket } from './bucket.js';
import type { SdkError } from './errors.js';

/** An upload in parts, which stays out of sight until it is completed. */
export class Multipart {
  readonly target: { Bucket: string; Key: string; UploadId: string };
  private readonly parts: CompletedPart[] = [];

  private constructor(
    private readonly bucket: Bucket,
    key: string,
    id: string,
  ) {
    this.target = { ...bucket.at(key), UploadId: id };
  }

  static async begin(
    bucket: Bucket,
    key: string,
    abortSignal: AbortSignal,
    Metadata?: Record<string, string>,
  ): Promise<Multipart> {
    const { UploadId } = await bucket.s3
      .createMultipartUpload({ ...bucket.at(key), Metadata }, { abortSignal })
      .catch(bucket.failure('write', key, abortSignal));
    return new Multipart(bucket, key, UploadId!);
  }

  record(PartNumber: number, ETag: string | undefined): void {
    this.parts[PartNumber - 1] = { PartNumber, ETag };
  }

  /** Rejects with the SDK's error. */
  complete(abortSignal: AbortSignal): Promise<unknown> {
    const request = { ...this.target, MultipartUpload: { Parts: this.parts } };
    return this.bucket.s3.completeMultipartUpload(request, { abortSignal });
  }

  /** Needs no signal, ends soon and never fails. */
  async abort(context: StoreContext): Promise<void> {
    const { s3, timeout } = this.bucket;
    const abortSignal = closingSignal(timeout);
    await s3.abortMultipartUpload(this.target, { abortSignal }).catch(({ name }: SdkError) => {
      if (name === 'NoSuchUpload') return;
      context.warn(
        `the parts of an unfinished upload to ${this.bucket.label(this.target.Key)} could not be removed`,
      );
    });
  }
}
