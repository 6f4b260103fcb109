import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { copy } from 'windlass';

/** All that a user can see of a copy to a file. */
async function observed(scratch, source, target, options) {
  const { rejects } = options;
  const summary = await copy(source, scratch.path(target), {
    ...options,
    rejects: rejects && scratch.path(rejects),
  }).catch(({ code, message, line }) => ({ code, message, line }));
  const { seconds: _seconds, splits, warnings, ...rest } = summary;
  const [bytes, rejected] = [target, rejects ?? 'none'].map((name) => {
    const path = scratch.path(name);
    const text = existsSync(path) ? readFileSync(path, 'latin1') : undefined;
    scratch.remove(name);
    return text;
  });
  return { splits, seen: { ...rest, warnings: warnings?.toSorted(), bytes, rejected } };
}

/** Asserts that splits give the bytes, rejects, warnings or error of a serial copy. It returns those, and the count of splits. */
export async function assertAsSerial(scratch, source, target, options = {}, split = {}) {
  const serial = await observed(scratch, source, target, options);
  const { splits, seen } = await observed(scratch, source, target, {
    ...options,
    parallel: 2,
    splitBytes: 200,
    ...split,
  });
  assert.deepEqual(seen, serial.seen);
  return { ...seen, splits };
}
