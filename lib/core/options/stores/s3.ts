import * as v from 'valibot';
import { choice, flag, option, text, timeout, wholeNumber } from '../kinds.js';

export const S3_OPTIONS = {
  endpoint: option(text, 'the URL of a compatible store'),
  region: option(text, "the bucket's region"),
  accessKeyId: option(text, "an access key to use instead of the AWS SDK's usual credentials"),
  secretAccessKey: option(text, 'the secret of accessKeyId'),
  sessionToken: option(text, 'the token of temporary credentials'),
  forcePathStyle: option(flag, 'name the bucket in the path, not in the host (true with an endpoint)'),
  anonymous: option(flag, 'send no credentials, for a public bucket (false)'),
  requesterPays: option(flag, 'accept the charges of a requester-pays bucket (false)'),
  serverSideEncryption: option(
    choice('AES256', 'aws:kms', 'aws:kms:dsse'),
    "how new files are encrypted (the bucket's default)",
  ),
  kmsKeyId: option(text, 'the KMS key that encrypts new files'),
  partMiB: option(
    v.pipe(wholeNumber(5), v.maxValue(1024, 'must be at most 1024')),
    'the size of each part of an upload, from 5 to 1024 MiB (growing from 8 to 32; 24 on Cloudflare R2)',
  ),
  timeout,
};
