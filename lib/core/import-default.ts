import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf, WindlassError } from './errors.js';

/** The default export of a user's module. */
export async function importDefault(path: string): Promise<unknown> {
  try {
    return ((await import(pathToFileURL(resolve(path)).href)) as { default?: unknown }).default;
  } catch (cause) {
    const reason = existsSync(path) ? messageOf(cause) : 'no such file';
    throw new WindlassError('USAGE', `cannot load ${path}: ${reason}`, { cause });
  }
}
