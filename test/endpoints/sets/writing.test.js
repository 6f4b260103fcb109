import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { chmodSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { copy, write } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { shellWords, WINDLASS } from '../../support/processes.js';
import { useScratch } from '../../support/scratch.js';
import { filesIn, fill } from './support.js';

describe('writing a set of files', () => {
  const scratch = useScratch();
  const output = () => filesIn(scratch.path('out'));
  const split = (csv, pattern, out, options) =>
    copy(scratch.write('in.csv', csv), `${scratch.path('out')}/${pattern}`, { out, ...options });

  it('splits by value, with a header in each file and the rows in their order', async () => {
    const { written } = await split('k,n\nb,1\na,2\n,3\nb,0\n', '{K}.csv');
    assert.equal(written, 4);
    assert.deepEqual(output(), {
      'a.csv': 'k,n\na,2\n',
      'b.csv': 'k,n\nb,1\nb,0\n',
      'null.csv': 'k,n\n,3\n',
    });
  });

  it('takes one order and one pattern to delete without a list', async () => {
    await split('k,n\nold,1\n', '{k}.csv');
    await split('k,n\na,1\na,2\n', '{k}.csv', { order: '-n', deletePatterns: '*.csv' });
    assert.deepEqual(output(), { 'a.csv': 'k,n\na,2\na,1\n' });
  });

  it('formats dates and numbers', async () => {
    await split(
      'day,n\n2024-01-31,7\n2024-01-02,7\n2023-12-01,-1234.5\n',
      '{day:yyyy/MM}/{n:000}-{n:#,##0.00}.csv',
    );
    assert.deepEqual(Object.keys(output()).toSorted(), [
      '2023/12/-1234--1,234.50.csv',
      '2024/01/007-7.00.csv',
    ]);
  });

  it('orders each file by the types of its columns, with NULL lowest', async () => {
    await split('k,n,t\nx,10,a\nx,9,b\nx,,c\nx,9,d\nx,-2.5,e\n', '{k}.csv', { order: ['n', 't DESC'] });
    assert.equal(output()['x.csv'], 'k,n,t\nx,,c\nx,-2.5,e\nx,9,d\nx,9,b\nx,10,a\n');
    await split('n\n2\n10\n', 'one.csv', { order: ['-n'] });
    await split('n\n', 'none.csv', { order: ['-n'] });
    assert.deepEqual([output()['one.csv'], output()['none.csv']], ['n\n10\n2\n', 'n\n']);
  });

  it('spreads rows over a range, and puts a number for a star', async () => {
    await split(`n\n${'1\n'.repeat(500)}`, 'r[9..11].csv', { header: false });
    assert.deepEqual(Object.keys(output()).toSorted(), ['r10.csv', 'r11.csv', 'r9.csv']);
    assert.equal(Object.values(output()).join('').length, 1000);
    await split('n\n1\n', 'part-*.csv', { deletePatterns: ['*'] });
    assert.deepEqual(output(), { 'part-0000.csv': 'n\n1\n' });
  });

  it('keeps every value inside the base path, under a name of its own', async () => {
    const values = ['..', '.', '../../x', '/etc', 'a\\b', 'a%2Fb', 'a/b', 'c:d', 'e\nf', '-rf *'];
    await pipeline(
      values.map((k) => ({ k })),
      write(scratch.path('out/{k}/f.csv')),
    );
    assert.deepEqual(scratch.list(), ['out']);
    assert.deepEqual(readdirSync(scratch.path('out')).map(decodeURIComponent).toSorted(), values.toSorted());
  });

  it('refuses a row that can have no file, or rejects it', async () => {
    const csv = `k\nok\n""\n${'x'.repeat(256)}\n`;
    await refuses(split(csv, '{k}/f.csv'), { code: 'BAD_VALUE', line: 3, message: /empty name/ });
    const { rejected } = await split(csv, '{k}/f.csv', {}, { rejects: scratch.path('bad.jsonl') });
    assert.deepEqual([rejected, output()], [2, { 'ok/f.csv': 'k\nok\n' }]);
  });

  it('names the source of a row that fails after sorting', async () => {
    fill(scratch, { 'in/1.csv': 'k\nz\n', 'in/2.csv': 'k\ny\n😀\n' });
    await refuses(
      copy(scratch.path('in/*'), scratch.path('out/{k}.csv'), { out: { charset: 'Shift_JIS' } }),
      {
        source: scratch.path('in/2.csv'),
        line: 3,
      },
    );
    assert.deepEqual(output(), {});
  });

  for (const [pattern, message, out] of [
    ['{nope}.csv', /has no column "nope"/],
    ['{k:yyyy}.csv', /needs a date or a number/],
    ['{n:0E0}.csv', /not a number format/],
    ['{k}-*.csv', /a \* together with/],
    ['*.csv', /takes no order/, { order: ['k'] }],
    ['[3..3].csv', /smaller number to a larger/],
    ['{k}/../../x.csv', /leaves its base path/],
    ['{k}.csv', /leaves its base path/, { deletePatterns: ['../*'] }],
    ['{k.csv', /unmatched brace/],
  ]) {
    it(`refuses ${pattern} ${JSON.stringify(out ?? '')}`, async () => {
      await refuses(split('k,n\na,1\n', pattern, out), { message });
      assert.deepEqual(scratch.list(), ['in.csv']);
    });
  }

  it('writes a name with pattern characters as typed, if told to', async () => {
    await split('k\na\n', '{k}*.csv', { literal: true });
    assert.deepEqual(output(), { '{k}*.csv': 'k\na\n' });
  });

  it('deletes old output only when the new is whole', async () => {
    const old = { 'a/old.csv': 'old', 'b/f.csv': 'old', 'c/x/y': 'old', 'd.keep': 'kept' };
    fill({ path: (name) => scratch.path(`out/${name}`) }, old);
    const out = { deletePatterns: ['{a|b|c}'] };
    await refuses(split('k\na\nb,1\n', '{k}/f.csv', out), { code: 'BAD_RECORD' });
    await refuses(split('k\n', '{k}/f.csv', out), { code: 'EMPTY_SOURCE' });
    await split('k\na\n', '{k}/f.csv', out, { dryRun: true });
    assert.deepEqual(output(), old);
    await split('k\na\n', '{k}/f.csv', out);
    assert.deepEqual(output(), { 'a/f.csv': 'k\na\n', 'd.keep': 'kept' });
    await split('k\n', '{k}/f.csv', { ...out, allowEmpty: true });
    assert.deepEqual(readdirSync(scratch.path('out')), ['d.keep']);
  });

  it('keeps the permissions of the files that it replaces', async () => {
    fill(scratch, { 'out/a.csv': 'old' });
    for (const [pattern, mode] of [
      ['{k}.csv', 0o600],
      ['a.csv', 0o640],
    ]) {
      chmodSync(scratch.path('out/a.csv'), mode);
      await split('k\na\n', pattern, { deletePatterns: ['*'] });
      assert.equal(statSync(scratch.path('out/a.csv')).mode & 0o777, mode);
    }
  });

  it('refuses a folder, file or link in the way, unless it is to be deleted', async () => {
    fill(scratch, { 'out/a/f.csv/x': 'old', 'else/f.csv': 'kept' });
    symlinkSync('../else', scratch.path('out/b'));
    await refuses(split('k\na\n', '{k}/f.csv'), { code: 'IO', message: /a\/f\.csv: it is a folder/ });
    await refuses(split('k\nb\n', '{k}/f.csv'), { code: 'IO', message: /out\/b: it is a file or a link/ });
    await split('k\na\nb\n', '{k}/f.csv', { deletePatterns: ['**'] });
    assert.deepEqual(output(), { 'a/f.csv': 'k\na\n', 'b/f.csv': 'k\nb\n' });
    assert.equal(scratch.read('else/f.csv'), 'kept');
  });

  it('writes and reads ten thousand files with a hundred descriptors [long]', async function () {
    this.timeout(300_000);
    const keys = Array.from({ length: 10_000 }, (_, index) => `k${10_000 + index}\n`);
    scratch.write('in.csv', `k\n${[...keys, ...keys].join('')}`);
    const windlass = `${shellWords(WINDLASS)} copy`;
    const script = `ulimit -n 100; ${windlass} in.csv 'out/{k}.csv' && ${windlass} 'out/*' all.csv`;
    // Ten thousand syncs on a busy disk outlast the limit that other commands are given.
    await promisify(execFile)('bash', ['-c', script], { cwd: scratch.folder });
    assert.equal(readdirSync(scratch.path('out')).length, 10_000);
    assert.equal(scratch.read('all.csv'), `k\n${keys.map((key) => key + key).join('')}`);
  });
});
