import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { hadoopStore } from '../../../../dist/drivers/stores/hadoop/store.js';
import { shellWords } from '../../../support/processes.js';

export const context = { signal: new AbortController().signal, warn: () => {} };

export async function* chunksOf(...parts) {
  for (const part of parts) yield Buffer.from(part);
}

export function storeOf({ location, path, options }, more = {}) {
  const env = { ...options.env, ...more.env };
  return hadoopStore(location.slice(0, -path.length), { ...options, ...more, env });
}

export function program(scratch, name, script) {
  mkdirSync(dirname(scratch.path(name)), { recursive: true });
  chmodSync(scratch.write(name, `#!/bin/sh\n${script}\n`), 0o755);
  return scratch.path(name);
}

/** The fault that lets a wrapped launcher run the relay. */
export const RELAYING = { libjars: 'real "$@"' };

/**
 * A launcher that notes each command, and runs `faults[command]` in its place. There, `real` is Hadoop's. It refuses
 * the relay, unless `faults` say otherwise.
 */
export function wrapped(scratch, hdfs, faults = {}) {
  const cases = Object.entries({ libjars: 'exit 1', ...faults }).map(
    ([command, script]) => `-${command}) ${script} ;;`,
  );
  const HADOOP_CMD = program(
    scratch,
    'wrapped',
    `real() { ${shellWords([hdfs.hadoop])} "$@"; }
    for command; do case $command in -fs | -D) ;; -*) break ;; esac; done
    echo "\${command#-}" >>${shellWords([scratch.path('calls')])}
    case $command in ${cases.join('\n')} *) real "$@" ;; esac`,
  );
  const calls = () => (existsSync(scratch.path('calls')) ? scratch.read('calls').trim().split('\n') : []);
  return { env: { HADOOP_CMD }, calls };
}

/** The listed file of that name, which must be directly in the folder. */
export async function listedIn(store, folder, name) {
  const { size, version } = (await store.list(folder, { depth: 1 }, context)).find(
    (each) => each.name === name,
  );
  return { path: `${folder}/${name}`, size, version };
}

export async function put(store, path, chunks, own = context, access) {
  const file = await store.create(path, own, access);
  try {
    await file.write(chunks);
    await file.publish();
  } finally {
    await file.discard();
  }
}

export async function readEach(store, files) {
  const contents = [];
  for await (const file of store.openEach(files, context)) {
    contents.push(await buffer(file.chunks));
    await file.close();
  }
  return contents;
}
