import assert from 'node:assert/strict';
import { appendFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { copy, read, update } from 'windlass';
import { resolveLocation } from '../../../dist/lib/endpoints/resolve-location.js';
import { sourceAt } from '../../../dist/lib/endpoints/open.js';
import { Attempt } from '../../../dist/lib/engine/attempt/attempt.js';
import { fill } from '../sets/support.js';
import { refuses } from '../../support/assertions.js';
import { useScratch } from '../../support/scratch.js';

const CHANGED = { code: 'IO', message: /in\.csv: it (?:changed|was removed) while it was read/ };
const MODEL = { name: 'row', columns: [{ name: 'v', type: 'TEXT' }] };
const ROWS = 3000;

/** More than is read ahead. */
const large = (word) => `v\n${`${word.repeat(1000)}\n`.repeat(ROWS)}`;

/** A transform that acts at the first record that it ever sees. */
function once(act) {
  let isDone = false;
  return [update(() => void (isDone ||= (act(), true)))];
}

describe('a source that changes while it is read', () => {
  const scratch = useScratch();
  const path = () => scratch.path('in.csv');

  function put(text) {
    fill(scratch, { 'in.csv': text, 'out.csv': 'kept' });
    // The clock of a file system may not tick between two writes.
    utimesSync(path(), 1, 1);
  }

  const copyWhile = (act, source = path(), options = {}) =>
    copy(source, scratch.path('out.csv'), { model: MODEL, transform: once(act), ...options });

  for (const [how, text, act] of [
    ['overwritten in place', large('old'), () => writeFileSync(path(), large('new'), { flag: 'r+' })],
    ['appended to', large('old'), () => appendFileSync(path(), 'half')],
    ['completed after its last byte was read', 'v\nhal', () => appendFileSync(path(), 'f\n')],
  ]) {
    it(`fails, and keeps the target, if it is ${how}`, async () => {
      put(text);
      await refuses(copyWhile(act), CHANGED);
      assert.equal(scratch.read('out.csv'), 'kept');
    });
  }

  it('is read again on a retry', async () => {
    put('v\nhal');
    const options = { retryCount: 1, retryInterval: 0 };
    await copyWhile(() => appendFileSync(path(), 'f\n'), path(), options);
    assert.equal(scratch.read('out.csv'), 'v\nhalf\n');
  });

  it('gives a reader no record of the new version', async () => {
    put(large('old'));
    const words = new Set();
    const reading = read(path(), { model: MODEL }).forEach(({ v }) => {
      if (words.size === 0) writeFileSync(path(), large('new'), { flag: 'r+' });
      words.add(v.slice(-3));
    });
    await refuses(reading, CHANGED);
    assert.deepEqual([...words], ['old']);
  });

  it('is read whole if another file takes its name', async () => {
    put(large('old'));
    await copyWhile(() => renameSync(scratch.write('next.csv', 'v\nnew\n'), path()));
    assert.ok(scratch.read('out.csv') === large('old'));
  });

  it('can be checked again after it was read and closed', async () => {
    put('v\nhal');
    const source = await sourceAt(resolveLocation(path()), {})(new Attempt(undefined));
    await Readable.from(source.batches).toArray();
    await source.close();
    await source.checkUnchanged();
    appendFileSync(path(), 'f\n');
    await refuses(source.checkUnchanged(), CHANGED);
  });

  describe('as one of a set', () => {
    const set = () => scratch.path('{a|in|new}.csv');
    beforeEach(() => {
      put('v\nold\n');
      scratch.write('a.csv', large('old'));
    });

    it('fails if it is replaced or removed before its turn', async () => {
      await refuses(
        copyWhile(() => renameSync(scratch.write('next', 'v\nnew\n'), path()), set()),
        CHANGED,
      );
      await refuses(
        copyWhile(() => rmSync(path()), set()),
        CHANGED,
      );
    });

    it('leaves a file that arrives meanwhile to the next run', async () => {
      const { written } = await copyWhile(() => scratch.write('new.csv', 'v\nnew\n'), set());
      assert.equal(written, ROWS + 1);
    });
  });
});
