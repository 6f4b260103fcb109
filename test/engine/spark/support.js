import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../support/assertions.js';
import { start, WINDLASS } from '../../support/processes.js';

export const APPLICATION_MS = 300_000;

/** Starts a copy on the cluster. */
export function startOnSpark(spark, args, scratch, env) {
  const command = [...WINDLASS, 'copy', ...args, '--engine', 'spark', '--master', spark.master];
  return start(command, scratch, { ...spark.variables, ...env }, APPLICATION_MS);
}

export async function activeApplications({ statusUrl }) {
  return (await (await fetch(statusUrl)).json()).activeapps;
}

function aboutProcess(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

export const commandOf = (pid) => aboutProcess(pid, 'cmdline').replaceAll('\0', ' ');

export const isRunning = (pid) => commandOf(pid) !== '';

/** A process, its parent, and so on. */
export function lineageOf(pid) {
  const parent = Number(/^PPid:\s*(\d+)/m.exec(aboutProcess(pid, 'status'))?.[1]);
  return parent > 1 ? [pid, ...lineageOf(parent)] : [pid];
}

/** The command lines of all that has the cluster's settings in its environment. */
export function clusterCommands({ variables }) {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && aboutProcess(name, 'environ').includes(variables.SPARK_CONF_DIR))
    .map(commandOf);
}

/** The text of every log, event log and temporary file of the cluster. */
export function clusterFiles({ folder }) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'))
    .join('\n');
}

/**
 * Returns the path of a transform that changes nothing. The first task to meet the row with this id leaves its process id in the
 * file `held`, and then waits for ever.
 */
export function holdingTransform(scratch, id) {
  const library = JSON.stringify(import.meta.resolve('windlass'));
  return scratch.write(
    'hold.mjs',
    `import { existsSync, renameSync, writeFileSync } from 'node:fs';
     import { setTimeout } from 'node:timers/promises';
     import { update } from ${library};
     export default update(async (row) => {
       if (Number(row.id) !== ${id} || existsSync('held')) return;
       process.stdout.write('no outcome');
       writeFileSync('holding', String(process.pid));
       renameSync('holding', 'held');
       await setTimeout(${APPLICATION_MS});
     });`,
  );
}

/** Resolves to the process id of the task that `holdingTransform` has stopped. */
export async function heldTask(scratch, { child, output }) {
  await until(
    () => child.exitCode !== null || scratch.list().includes('held'),
    'a task is held',
    APPLICATION_MS,
  );
  assert.equal(child.exitCode, null, output.stderr);
  return Number(scratch.read('held'));
}
