import { createHash, randomUUID } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Endpoint } from '../../../endpoints/endpoint.js';
import { STORE_OPTIONS } from '../../../core/options/definitions.js';
import type { Brief } from '../brief.js';

/** They say how files are reached, and may be secrets that have been renewed. */
const ACCESS = new Set(Object.values(STORE_OPTIONS).flatMap(Object.keys));

const LOCAL_IMPORT = /\b(?:from|import|require)\s*\(?\s*['"](\.{0,2}\/[^'"]+)['"]/g;

/** Differs between two runs whose tasks might make different parts of the same split. */
export async function fingerprintOf(brief: Brief, inputs: readonly Endpoint[]): Promise<string> {
  const { reading, transform, columns, targetColumns, recipe, maxRejects } = brief;
  const module = transform && [...(await modulesFrom(transform)), brief.arguments];
  const versions = await Promise.all(inputs.map(versionOf));
  const facts = [
    { ...reading, options: withoutAccess(reading.options) },
    [module, versions, columns, targetColumns, maxRejects !== undefined],
    recipe && { ...recipe, options: withoutAccess(recipe.options) },
  ];
  return createHash('sha256').update(JSON.stringify(facts, plain)).digest('hex');
}

/** The contents of a module, and of the files that it imports by path. */
async function modulesFrom(first: string): Promise<string[]> {
  const paths = new Set([resolve(first)]);
  const contents: string[] = [];
  for (const path of paths) {
    const bytes = await readFile(path).catch(() => Buffer.alloc(0));
    contents.push(bytes.toString('base64'));
    for (const [, name] of bytes.toString().matchAll(LOCAL_IMPORT)) paths.add(resolve(dirname(path), name!));
  }
  return contents;
}

/** Only a local file shows whether it has changed, so any other input counts as changed. */
async function versionOf(input: Endpoint): Promise<unknown> {
  const isSqlite = input.kind === 'table' && input.locksWholeDatabase;
  const version = await fileVersionOf(isSqlite ? input.database : input.identity);
  if (!version) return randomUUID();
  // A reader leaves an empty log behind, or none.
  const log = isSqlite && (await fileVersionOf(`${input.database}-wal`));
  return log && log[0] > 0 ? [version, log] : version;
}

async function fileVersionOf(path: string): Promise<[size: number, time: number] | undefined> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.isFile() ? [stats.size, stats.mtimeMs] : undefined;
}

function withoutAccess(options: object): object {
  return Object.fromEntries(Object.entries(options).filter(([name]) => !ACCESS.has(name)));
}

/** The order in which options were given does not matter. */
function plain(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (value instanceof Set) return [...value];
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)));
}
