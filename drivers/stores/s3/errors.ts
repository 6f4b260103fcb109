import { ServerError } from '../../../lib/core/contracts/server-error.js';
import { type ErrorCode, messageOf, WindlassError } from '../../../lib/core/errors.js';
import { isNetworkError } from '../../shared/network.js';

/** What the SDK adds to an error. */
export interface SdkError extends Error {
  readonly $metadata?: { readonly httpStatusCode?: number; readonly attempts?: number };
  readonly $response?: { readonly headers?: Record<string, string | undefined> };
  readonly Region?: string;
}

const NO_CREDENTIALS = `found no credentials; set accessKeyId and secretAccessKey, or the AWS variables or profile, or the anonymous option for a public bucket`;

/** Messages by the error's name. The server's own message about credentials may quote them. */
const KNOWN = new Map<string, [ErrorCode, string]>([
  ['NoSuchKey', ['NOT_FOUND', 'no such file']],
  ['NoSuchBucket', ['IO', 'no such bucket']],
  ['AccessDenied', ['IO', 'access denied']],
  ['InvalidObjectState', ['IO', 'it is archived, and must be restored first']],
  ['PreconditionFailed', ['IO', 'it changed while it was read']],
  ['InvalidAccessKeyId', ['CONNECTION', 'the server does not know the access key ID']],
  ['SignatureDoesNotMatch', ['CONNECTION', 'the secret access key is wrong']],
  ['InvalidToken', ['CONNECTION', 'the session token is not valid']],
  ['InvalidTokenId', ['CONNECTION', 'the session token is not valid']],
  ['ExpiredToken', ['CONNECTION', 'the session token has expired']],
  ['CredentialsProviderError', ['CONNECTION', NO_CREDENTIALS]],
]);

/** Rewrites the SDK's error, which is not kept as the cause: it can hold the request, and so the session token. */
export function s3Error(what: string, error: SdkError): WindlassError {
  if (error instanceof WindlassError) return error;
  const known = KNOWN.get(error.name);
  if (known) return new WindlassError(known[0], `${what}: ${known[1]}`);
  const region = regionProblem(error);
  if (region) return new WindlassError('USAGE', `${what}: ${region}`);
  // The SDK's own timeout, like its missing region below, can be told only by its message.
  if (error.name === 'TimeoutError' && error.message.startsWith('@smithy'))
    return new ServerError('lost', what, 'the server is silent; the timeout option sets how long to wait');
  // Further lines are the SDK's hints for programmers.
  const [words = ''] = messageOf(error).split('\n');
  if (isNetworkError(error)) return new ServerError('lost', what, words);

  const status = statusOf(error);
  if (status === undefined) return new WindlassError('CONNECTION', `${what}: ${words}`);
  const reason = `the server answered ${status} (${error.name}: ${words})`;
  const isTransient = status >= 500 ? status !== 501 : status === 429 || error.name === 'RequestTimeout';
  return isTransient ? new ServerError('lost', what, reason) : new WindlassError('IO', `${what}: ${reason}`);
}

function regionProblem(error: SdkError): string | undefined {
  if (error.message === 'Region is missing') return 'no region is set; set the region option or AWS_REGION';
  const isWrongRegion =
    statusOf(error) === 301 ||
    error.name === 'IllegalLocationConstraintException' ||
    (error.name === 'AuthorizationHeaderMalformed' && /region/i.test(error.message));
  if (!isWrongRegion) return undefined;
  const region = error.Region ?? error.$response?.headers?.['x-amz-bucket-region'];
  return `the bucket is in another region; set the region option${region ? ` to ${region}` : ''}`;
}

export function statusOf(error: SdkError): number | undefined {
  return error.$metadata?.httpStatusCode;
}

/** Whether the server turned down the only request that was sent, so that it surely had no effect. */
export function wasRefused(error: SdkError): boolean {
  const status = statusOf(error) ?? 0;
  return status >= 300 && status < 500 && error.$metadata?.attempts === 1;
}
