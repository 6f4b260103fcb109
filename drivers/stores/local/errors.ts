import { getSystemErrorMap } from 'node:util';
import { codeOf, WindlassError } from '../../../lib/core/errors.js';

/** Rewrites a file system error to name the user's path. Any other error is returned unchanged. */
export function fileError(action: 'read' | 'write' | 'remove', path: string, cause: unknown): unknown {
  const errno = cause instanceof Error && 'errno' in cause ? cause.errno : undefined;
  const reason = typeof errno === 'number' ? getSystemErrorMap().get(errno)?.[1] : undefined;
  if (reason === undefined) return cause;
  const code = action === 'read' && codeOf(cause) === 'ENOENT' ? 'NOT_FOUND' : 'IO';
  return new WindlassError(code, `cannot ${action} ${path}: ${reason}`, { cause });
}
