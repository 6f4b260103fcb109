import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { availableParallelism, cpus, machine, release, totalmem, type } from 'node:os';
import { join } from 'node:path';
import type { RunningServers } from '../scripts/servers/index.js';
import { findDuckdb, folderWith, PATH_FOLDERS } from '../scripts/servers/programs.js';

const PEER_PACKAGES = ['csv-parse', 'csv-stringify'];

export function requirePrograms(programs: readonly string[]): void {
  const missing = programs.filter((program) => !folderWith([program], PATH_FOLDERS));
  if (missing.length > 0) {
    throw new Error(`The benchmark needs ${missing.join(' and ')}. Run: scripts/install-servers peers`);
  }
}

/** The hardware and the versions, a sentence each. */
export function describePlatform(
  { postgres, mariadb, mysql }: RunningServers,
  peers: readonly string[],
): string[] {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB of memory`;
  const duckdb = findDuckdb();
  const versions = [
    `Node ${process.versions.node}`,
    ...(postgres ? [`PostgreSQL ${programVersion(join(postgres.bin, 'postgres'))}`] : []),
    ...(mariadb ? [`MariaDB ${programVersion(join(mariadb.bin, 'mariadb'))}`] : []),
    ...(mysql ? [`MySQL ${programVersion(join(mysql.bin, 'mysql'))}`] : []),
    ...(duckdb ? [`DuckDB ${programVersion(duckdb)}`] : []),
    ...peers.map((program) => `${program} ${programVersion(program)}`),
    ...PEER_PACKAGES.map((name) => `${name} ${packageVersion(name)}`),
  ];
  return [
    `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}, ${type()} ${release()} on ${machine()}.`,
    `${versions.join(', ')}.`,
  ];
}

function programVersion(program: string): string | undefined {
  const text = execFileSync(program, ['--version'], { encoding: 'utf8' });
  // MariaDB's client gives a version of its own before that of the release.
  return /\d+(\.\d+)+/.exec(text.replace(/.*Distrib/, ''))?.[0];
}

function packageVersion(name: string): string {
  const manifest = new URL(`../../node_modules/${name}/package.json`, import.meta.url);
  return (JSON.parse(readFileSync(manifest, 'utf8')) as { version: string }).version;
}
