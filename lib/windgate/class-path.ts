import { existsSync, readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { openPromise } from 'yauzl';
import { messageOf, WindlassError } from '../core/errors.js';
import { inAsakusaHome } from './home.js';

/** Jars and folders, in the order of the search. */
export type ClassPath = readonly string[];

export function applicationClassPath(batchId: string, flowId: string): ClassPath {
  const applications = process.env.ASAKUSA_BATCHAPPS_HOME || inAsakusaHome('batchapps');
  if (applications === undefined) return [];
  const batch = resolve(join(applications, batchId));
  return [join(batch, 'lib', `jobflow-${flowId}.jar`), ...jarsIn(join(batch, 'usr/lib'))];
}

export function frameworkClassPath(): ClassPath {
  const home = inAsakusaHome('.');
  if (home === undefined) return [];
  const libraries = ['windgate/lib', 'core/lib', 'ext/lib', 'windgate/plugin'];
  return [join(home, 'windgate/conf'), ...libraries.flatMap((folder) => jarsIn(join(home, folder)))];
}

/** The first file of that name. */
export async function findOnClassPath(name: string, classPath: ClassPath): Promise<Buffer | undefined> {
  for (const path of classPath.filter((each) => existsSync(each))) {
    const bytes = await (path.endsWith('.jar') ? fromJar : fromFolder)(path, name).catch((cause: unknown) => {
      throw new WindlassError('IO', `cannot read ${path}: ${messageOf(cause)}`, { cause });
    });
    if (bytes) return bytes;
  }
  return undefined;
}

function jarsIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names
    .filter((name) => name.endsWith('.jar'))
    .toSorted()
    .map((name) => join(folder, name));
}

async function fromFolder(folder: string, name: string): Promise<Buffer | undefined> {
  const path = join(folder, name);
  return existsSync(path) ? readFile(path) : undefined;
}

async function fromJar(path: string, name: string): Promise<Buffer | undefined> {
  const jar = await openPromise(path);
  try {
    for await (const entry of jar.eachEntry()) {
      if (entry.fileName === name) return await buffer(await jar.openReadStreamPromise(entry));
    }
    return undefined;
  } finally {
    jar.close();
  }
}
