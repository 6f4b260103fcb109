import { createHash, randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { posix } from 'node:path';
import { codeOf } from '../errors.js';

// The name of a temporary file or staging folder identifies its final name and the run that owns it, so that a later
// run can clean it up. It starts with a dot or an underscore, which Hadoop's tools skip.

/** After this long, a temporary name counts as abandoned even if its owner is on another host. */
const MAX_AGE_MS = 7 * 24 * 60 * 60 * 1000;

const WORK_NAME = /^[._]windlass-[\da-f]{12}-([\da-f]{8})-(\d+)-([\da-z]+)-[\da-f]{8}(?:\.tmp)?$/;

function hash(text: string, length: number): string {
  return createHash('sha256').update(text).digest('hex').slice(0, length);
}

function owner(): string {
  return [hash(hostname(), 8), process.pid, Date.now().toString(36), randomBytes(4).toString('hex')].join(
    '-',
  );
}

function temporaryPrefix(path: string): string {
  return `.windlass-${hash(posix.basename(path), 12)}-`;
}

/** Returns a new temporary path in the file's folder. The name has a fixed length, however long the file's is. */
export function temporaryPathFor(path: string): string {
  return `${path.slice(0, path.lastIndexOf('/') + 1)}${temporaryPrefix(path)}${owner()}.tmp`;
}

/** A test of whether a name is that of a temporary file that a killed run left behind for `path`. */
export function leftoverTest(path: string): (name: string) => boolean {
  const prefix = temporaryPrefix(path);
  return (name) => name.startsWith(prefix) && isAbandoned(name);
}

/** A new name for the folder in which a set of files is staged. */
export function stagingNameFor(pattern: string): string {
  return `_windlass-${hash(pattern, 12)}-${owner()}`;
}

export function isWorkName(name: string): boolean {
  return WORK_NAME.test(name);
}

export function isStagingName(name: string): boolean {
  return name.startsWith('_') && isWorkName(name);
}

/** When the work was begun, in milliseconds since 1970. */
export function startOf(workName: string): number {
  return Number.parseInt(WORK_NAME.exec(workName)![3]!, 36);
}

export function isAbandoned(name: string): boolean {
  return isWorkName(name) && (ownerOf(name) === 'dead' || isExpired(name));
}

export function isExpired(workName: string): boolean {
  return Date.now() - startOf(workName) > MAX_AGE_MS;
}

/** Returns the hash of the final name, which is equal for all attempts to write the same file or set. */
export function targetHashOf(workName: string): string {
  return workName.split('-')[1]!;
}

/** Returns the state of the run that owns a temporary name. */
export function ownerOf(workName: string): 'this process' | 'running' | 'dead' | 'elsewhere' {
  const [, host, pid] = WORK_NAME.exec(workName)!;
  if (host !== hash(hostname(), 8)) return 'elsewhere';
  // In a container, every run may have the same process id.
  if (Number(pid) === process.pid)
    return startOf(workName) < performance.timeOrigin ? 'dead' : 'this process';
  return isRunning(Number(pid)) ? 'running' : 'dead';
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}
