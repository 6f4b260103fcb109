import { createHash } from 'node:crypto';
import type { S3 } from '@aws-sdk/client-s3';
import { WindlassError } from '../../../lib/core/errors.js';
import type { S3Options } from './client.js';

/** The requests that make an object. A copy does not inherit the encryption of its source. */
const CREATING = new Set(['PutObjectCommand', 'CreateMultipartUploadCommand', 'CopyObjectCommand']);

interface Request {
  readonly headers: Record<string, string>;
  readonly body: string | Uint8Array;
}

/** Has the client put the options that hold for a whole bucket into every request. */
export function addRequestSettings(s3: S3, root: string, options: S3Options): void {
  const { requesterPays, kmsKeyId, serverSideEncryption = kmsKeyId && 'aws:kms' } = options;
  if (kmsKeyId && serverSideEncryption === 'AES256')
    throw new WindlassError(
      'USAGE',
      `${root}: kmsKeyId needs serverSideEncryption to be aws:kms, not AES256`,
    );
  const payer = requesterPays ? { RequestPayer: 'requester' as const } : {};
  const encryption = { ServerSideEncryption: serverSideEncryption, SSEKMSKeyId: kmsKeyId };

  s3.middlewareStack.add(
    (next, { commandName = '' }) =>
      (args) =>
        next({
          ...args,
          input: {
            ...args.input,
            ...payer,
            ...(CREATING.has(commandName) && encryption),
          } as typeof args.input,
        }),
    { step: 'initialize' },
  );
  s3.middlewareStack.add(
    (next, { commandName }) =>
      (args) => {
        if (commandName === 'DeleteObjectsCommand') useMd5(args.request as Request);
        return next(args);
      },
    { step: 'build', priority: 'low' },
  );
}

/** Every store takes an MD5 of a deletion's list of keys, and many take none of the SDK's newer checksums. */
function useMd5({ headers, body }: Request): void {
  for (const name of Object.keys(headers)) if (/^x-amz-(?:sdk-)?checksum-/i.test(name)) delete headers[name];
  headers['content-md5'] = createHash('md5').update(body).digest('base64');
}
