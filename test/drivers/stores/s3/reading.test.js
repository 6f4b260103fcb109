import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { refuses } from '../../../support/assertions.js';
import { useScratch } from '../../../support/scratch.js';
import { describeS3 } from '../../../support/stores.js';
import { allOf, useS3 } from './support.js';

/** 4,000 bytes, with a row's end at 2,000. */
const CSV = `numbering\n${Array.from({ length: 399 }, (_, row) => `r${String(row).padStart(8, '0')}\n`).join('')}`;

const BREAKS = { ends: (response) => response.destroy(), stalls: () => {} };

describeS3('reading from S3', (minio) => {
  const s3 = useS3(minio);
  const scratch = useScratch();

  beforeEach(async () => {
    await s3.folder.put('a.csv', CSV);
    scratch.write('out.csv', 'old');
  });

  const download = () =>
    copy(`${s3.folder.location}/a.csv`, scratch.path('out.csv'), { in: { ...s3.options, timeout: 0.5 } });
  const ranges = () =>
    s3.requests.filter(({ method }) => method === 'GET').map(({ headers }) => headers.range);

  /** No body gets past byte 2,000, for as long as `applies()`. */
  function breakBodies(breakOff, applies, meanwhile) {
    s3.fault = async ({ method, headers, response, forward }) => {
      if (method !== 'GET' || !applies()) return false;
      const answer = await forward();
      await meanwhile?.();
      const part = headers.range.startsWith('bytes=0-') ? answer.body.subarray(0, 2000) : '';
      response.writeHead(answer.status, answer.headers).write(part, () => breakOff(response));
      return true;
    };
  }

  for (const [how, breakOff] of Object.entries(BREAKS)) {
    it(`takes up a body that ${how} on a row boundary`, async () => {
      breakBodies(breakOff, () => ranges().length === 1);
      await download();
      assert.equal(scratch.read('out.csv'), CSV);
      assert.deepEqual(ranges(), ['bytes=0-3999', 'bytes=2000-3999']);
    });

    it(`commits nothing if the body always ${how} there [long]`, async () => {
      breakBodies(breakOff, () => true);
      await refuses(download, { code: 'CONNECTION', message: /a\.csv: stopped at byte 2000 of 4000/ });
      assert.equal(scratch.read('out.csv'), 'old');
    });
  }

  it('never joins two versions [long]', async () => {
    const replace = () => s3.folder.put('a.csv', CSV.replaceAll('r0', 'R0'));
    breakBodies(BREAKS.stalls, () => ranges().length === 1, replace);
    await refuses(download, { code: 'IO', message: /a\.csv: it changed while it was read/ });
    assert.equal(scratch.read('out.csv'), 'old');
  });

  it('fetches nothing until it is asked, and then exactly the range', async () => {
    const file = await (await s3.store()).open(s3.path('a.csv'), s3.context);
    assert.equal(file.size, 4000);
    assert.deepEqual(ranges(), []);
    assert.equal(String(await file.read(1995, 2005)), CSV.slice(1995, 2005));
    assert.equal(String(await file.read(7, 7)), '');
    assert.deepEqual(ranges(), ['bytes=1995-2004']);
  });

  it('refuses an answer that ignores the range', async () => {
    const file = await (await s3.store()).open(s3.path('a.csv'), s3.context);
    s3.fault = async ({ response, forward }) => {
      response.writeHead(200, { etag: (await forward()).headers.etag }).end(CSV);
      return true;
    };
    await refuses(file.read(10, 20), { code: 'IO', message: /did not send the range/ });
  });

  it('reads an empty file', async () => {
    await s3.folder.put('empty', '');
    const file = await (await s3.store()).open(s3.path('empty'), s3.context);
    assert.equal((await allOf(file.chunks)).length, 0);
  });

  it('stops a stalled read when it is cancelled', async () => {
    const file = await (await s3.store({ timeout: 0 })).open(s3.path('a.csv'), s3.context);
    const reason = new Error('cancelled');
    breakBodies(
      () => s3.controller.abort(reason),
      () => true,
    );
    await assert.rejects(allOf(file.chunks), reason);
  });
});
