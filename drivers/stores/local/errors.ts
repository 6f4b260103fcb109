import { getSystemErrorMap } from 'node:util';
import { codeOf, WindlassError } from '../../../lib/core/errors.js';

/** Words an error of the file system for the user's own path. Any other error is returned as it is. */
export function fileError(action: 'read' | 'write' | 'remove', path: string, cause: unknown): unknown {
  const errno = cause instanceof Error && 'errno' in cause ? cause.errno : undefined;
  const reason = typeof errno === 'number' ? getSystemErrorMap().get(errno)?.[1] : undefined;
  if (reason === undefined) return cause;
  const code = action === 'read' && codeOf(cause) === 'ENOENT' ? 'NOT_FOUND' : 'IO';
  return new WindlassError(code, `cannot ${action} ${path}: ${reason}`, { cause });
}
