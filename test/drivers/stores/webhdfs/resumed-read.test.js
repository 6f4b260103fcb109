import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { WindlassError } from 'windlass';
import { resumedRead } from '../../../../dist/drivers/shared/resumed-read.js';
import { refuses } from '../../../support/assertions.js';
import { chunksOf, context } from './support.js';

const DIGITS = '0123456789';

const read = (open, options) =>
  resumedRead({ label: 'a', start: 2, end: 10, timeout: 0, signal: context.signal, open, ...options });

describe('a resumed read', () => {
  it('goes on for as long as each body brings something', async () => {
    assert.equal(await text(read(async (offset) => chunksOf(DIGITS[offset]))), '23456789');
  });

  it('gives up on an opener that never answers, and frees each try', async () => {
    const signals = [];
    const reading = read((_, signal) => new Promise(() => signals.push(signal)), { timeout: 0.01 });
    await refuses(text(reading), { failure: 'lost', message: /byte 2 of 10: the server has been silent/ });
    assert.deepEqual(
      signals.map(({ aborted }) => aborted),
      [true, true, true],
    );
  });

  it("does not hold a slow consumer's time against the server", async () => {
    let opened = 0;
    for await (const _ of read(async () => ++opened && chunksOf('2345', '6789'), { timeout: 0.01 }))
      await sleep(30);
    assert.equal(opened, 1);
  });

  it('refuses surplus bytes', async () => {
    await refuses(text(read(async () => chunksOf('23456789', 'x'))), { code: 'IO', message: /more bytes/ });
  });

  it("stops at the opener's final error", async () => {
    const changed = new WindlassError('IO', 'changed');
    await assert.rejects(text(read(() => Promise.reject(changed))), (error) => error === changed);
  });
});
