import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { copy } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { assertFailed, assertSucceeded, runCopy } from '../../support/processes.js';
import { decodeCsv, modelOf, readAll, writeAll } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';

describe('rejects of files and streams', () => {
  const scratch = useScratch();
  const model = modelOf({ id: 'INT', name: 'TEXT' });
  const rejects = () => scratch.path('rejects.jsonl');
  const rejected = () =>
    scratch
      .read('rejects.jsonl')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const positions = () => rejected().map(({ line, column, code, text }) => [line, column, code, text]);
  const convert = (csv, options) =>
    copy(scratch.write('in.csv', csv), scratch.path('out.csv'), { model, rejects: rejects(), ...options });

  for (const delimiter of [',', '::']) {
    const csv = 'id,name\r\n1,a\r\n"x","b\nc"\r\n3,d,extra\r\n4,e\r\n5'.replaceAll(',', delimiter);
    const expected = [
      [3, 'id', 'BAD_VALUE', `"x"${delimiter}"b\nc"`],
      [5, null, 'BAD_RECORD', `3${delimiter}d${delimiter}extra`],
      [7, null, 'BAD_RECORD', '5'],
    ];

    it(`keep the text of bad records that are split by ${delimiter}`, async () => {
      const { read, written, rejected: count } = await convert(csv, { in: { delimiter } });
      assert.deepEqual([read, written, count, scratch.read('out.csv')], [5, 2, 3, 'id,name\n1,a\n4,e\n']);
      assert.deepEqual(positions(), expected);
      assert.deepEqual(Object.keys(rejected()[0]), ['source', 'line', 'column', 'code', 'message', 'text']);
    });

    it(`are left out by read() and decode() of records split by ${delimiter}`, async () => {
      const options = { model, delimiter, rejects: rejects() };
      for (const reading of [
        (more) => readAll(scratch.write('in.csv', csv), { ...options, ...more }),
        (more) => decodeCsv(csv, { ...options, ...more }),
      ]) {
        await refuses(reading({ maxRejects: 2 }), { code: 'TOO_MANY_REJECTS', line: 7 });
        assert.deepEqual(
          (await reading()).map(({ id }) => id),
          [1, 4],
        );
        assert.deepEqual(positions(), expected);
      }
    });
  }

  it('take a record that is not in its character set, or that the target cannot spell', async () => {
    await convert(Buffer.from('id,name\n1,\xff\n2,b\n', 'latin1'));
    assert.deepEqual([scratch.read('out.csv'), rejected().map(({ line }) => line)], ['id,name\n2,b\n', [2]]);
    const { written } = await convert('id,name\n1,😀\n2,b\n', { out: { charset: 'windows-31j' } });
    assert.deepEqual([written, positions()], [1, [[2, 'name', 'BAD_VALUE', '1,😀']]]);
  });

  it('are left out by write()', async () => {
    const records = [{ id: 1, name: 'a' }, { id: 'x', name: 'b' }, 'no record'];
    const result = await writeAll(scratch.path('out.csv'), records, { model, rejects: rejects() });
    assert.deepEqual(
      [result.read, result.written, result.rejected, scratch.read('out.csv')],
      [3, 1, 2, 'id,name\n1,a\n'],
    );
    assert.deepEqual(
      rejected().map(({ line, code }) => [line, code]),
      [
        [2, 'BAD_VALUE'],
        [3, 'BAD_RECORD'],
      ],
    );
  });

  it('leave the target as it was past the limit', async () => {
    scratch.write('out.csv', 'old');
    await refuses(convert('id,name\n1,a\nx,b\n', { maxRejects: 0 }), {
      code: 'TOO_MANY_REJECTS',
      line: 3,
      column: 'id',
    });
    assert.deepEqual(
      [scratch.read('out.csv'), scratch.list()],
      ['old', ['in.csv', 'out.csv', 'rejects.jsonl']],
    );
  });

  it("replace an earlier run's, but not in a dry run", async () => {
    scratch.write('rejects.jsonl', 'earlier');
    await convert('id,name\nx,a\n', { dryRun: true });
    assert.equal(scratch.read('rejects.jsonl'), 'earlier');
    await convert('id,name\n1,a\n');
    assert.equal(scratch.read('rejects.jsonl'), '');
  });

  for (const [name, target, scheme = ''] of [
    ['in.csv', 'out.csv'],
    ['link.csv', 'out.csv'],
    ['out.csv', 'out.csv'],
    ['linked/out.csv', 'out.csv'],
    ['shop.db', 'shop.db#t', 'sqlite:'],
    ['my shop.db', 'my%20shop.db#t', 'sqlite:'],
  ]) {
    it(`do not go to ${name} in a copy of in.csv to ${scheme}${target}`, async () => {
      const source = scratch.write('in.csv', 'id\n1\n');
      symlinkSync(source, scratch.path('link.csv'));
      symlinkSync(scratch.folder, scratch.path('linked'));
      await refuses(copy(source, scheme + scratch.path(target), { rejects: scratch.path(name) }), {
        code: 'USAGE',
        message: /of their own/,
      });
      assert.deepEqual(scratch.list(), ['in.csv', 'link.csv', 'linked']);
    });
  }

  it("do not go to a stream's own file", async () => {
    await refuses(() => readAll(rejects(), { format: 'csv', rejects: rejects() }), { code: 'USAGE' });
    await refuses(() => writeAll(rejects(), [], { format: 'csv', rejects: rejects() }), { code: 'USAGE' });
  });

  it('are set by flags, and decide the exit code [long]', async () => {
    const run = (...flags) => runCopy(['-', 'out.csv', ...flags], scratch, { input: 'a,b\n1,2\n3\n4\n' });
    assertFailed(await run(), 1, /line 3/);
    assertFailed(await run('--max-rejects', '1'), 2, /rejects/);
    assertFailed(await run('--rejects', 'r.jsonl', '--max-rejects', 'few'), 2, /whole number/);
    assertFailed(await run('--rejects', 'r.jsonl', '--max-rejects', '1'), 1, /line 4/);
    assert.deepEqual(scratch.list(), ['r.jsonl']);
    assert.match((await run('--rejects', 'r.jsonl')).stderr, /1 row.*2 rejected/);
    const ended = await run('--rejects', 'r.jsonl', '--max-rejects', '2', '--json');
    assertSucceeded(ended);
    const { read, written, rejected: count } = JSON.parse(ended.stderr);
    assert.deepEqual([read, written, count], [3, 1, 2]);
  });
});
