import assert from 'node:assert/strict';
import { resolveLocation } from '../../../dist/lib/endpoints/resolve-location.js';
import { verify } from '../../../dist/lib/jobs/verify/verify.js';
import { run, WINDLASS } from '../../support/processes.js';

export function runCommand(args, scratch, input) {
  return run([...WINDLASS, ...args], scratch, { input });
}

/** The verdict on two locations with no options, without the cost of a process. */
export function verified(...locations) {
  const ends = locations.map((location) => ({ endpoint: resolveLocation(location), options: {} }));
  return verify(...ends, { rows: 3 }, { signal: new AbortController().signal, warn: assert.fail });
}

/** The verdict of `verify --json`, whose exit code must agree with it. */
export async function verdictOf(args, scratch, input) {
  const { status, stdout, stderr } = await runCommand(['verify', ...args, '--json'], scratch, input);
  assert.equal(stderr, '');
  assert.match(stdout, /^.+\n$/);
  const verdict = JSON.parse(stdout);
  assert.equal(status, { same: 0, different: 4 }[verdict.outcome], stdout);
  return verdict;
}

export async function assertSame(args, scratch, input) {
  const verdict = await verdictOf(args, scratch, input);
  assert.equal(verdict.outcome, 'same', JSON.stringify({ args, ...verdict }));
  return verdict;
}

export async function assertDiffers(args, scratch, columns, input) {
  const verdict = await verdictOf(args, scratch, input);
  assert.deepEqual([verdict.outcome, verdict.columns], ['different', columns]);
  return verdict;
}

/** Runs one command line as a copy, and then as a verification. */
export async function assertCopyVerifies(args, scratch) {
  const { status, stderr } = await runCommand(['copy', ...args], scratch);
  assert.equal(status, 0, stderr);
  return assertSame(args, scratch);
}
