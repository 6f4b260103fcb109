import { isTransient } from '../core/contracts/server-error.js';
import { type ErrorCode, WindlassError } from '../core/errors.js';

export type RetryOn = 'transient' | 'any';

const NEVER_RETRIED = new Set<ErrorCode>(['USAGE', 'ABORTED', 'INTERNAL', 'OPERATOR', 'COMMIT_UNKNOWN']);

/** Whether a transfer that can be repeated is tried again after this failure. */
export function isRetried(error: unknown, retryOn: RetryOn = 'transient'): error is WindlassError {
  if (isTransient(error)) return true;
  return retryOn === 'any' && error instanceof WindlassError && !NEVER_RETRIED.has(error.code);
}
