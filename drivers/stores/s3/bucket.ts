import type { HeadObjectOutput, S3 } from '@aws-sdk/client-s3';
import { s3Error, type SdkError, statusOf } from './errors.js';

export type Action = 'read' | 'write' | 'list' | 'remove';

/** A client and the bucket that it is used on. */
export class Bucket {
  constructor(
    readonly s3: S3,
    readonly name: string,
    /** Seconds to wait for a silent server; 0 for no limit. */
    readonly timeout: number,
    /** The size of every part of an upload, if they may not grow. */
    readonly partBytes?: number,
  ) {}

  at(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.name, Key: key };
  }

  label(key: string): string {
    return `s3://${this.name}/${key}`;
  }

  /** A rejection handler for a request. */
  failure(action: Action, key: string, signal: AbortSignal): (error: SdkError) => never {
    return (error) => {
      signal.throwIfAborted();
      throw s3Error(`cannot ${action} ${this.label(key)}`, error);
    };
  }

  /** Rejects with the SDK's error. An answer to HEAD has no body to give a reason in, so a GET asks for that. */
  async head(key: string, abortSignal: AbortSignal): Promise<HeadObjectOutput> {
    return this.s3.headObject(this.at(key), { abortSignal }).catch(async (error: SdkError) => {
      if ((statusOf(error) ?? 500) >= 500) throw error;
      const { Body } = await this.s3.getObject({ ...this.at(key), Range: 'bytes=0-0' }, { abortSignal });
      await Body?.transformToByteArray();
      return this.s3.headObject(this.at(key), { abortSignal });
    });
  }
}
