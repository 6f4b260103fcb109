import { resolve } from 'node:path';
import { WindlassError } from '../core/errors.js';

/** A path below `$ASAKUSA_HOME`, if that is set. */
export function inAsakusaHome(path: string): string | undefined {
  const home = process.env.ASAKUSA_HOME;
  return home ? resolve(home, path) : undefined;
}

export function throwHomeRequired(purpose: string, alternative: string): never {
  throw new WindlassError('USAGE', `set ASAKUSA_HOME to find ${purpose}, or ${alternative}`);
}
