import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { copy, read, runJob } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { assertFailed, assertSucceeded, runCopy } from '../../support/processes.js';
import { useScratch } from '../../support/scratch.js';
import { fill } from './support.js';

describe('reading a set of files', () => {
  const scratch = useScratch();
  const valuesOf = async (pattern, options) =>
    (await read(scratch.path(pattern), options).toArray()).map(({ v }) => v);
  const fillNamed = (...names) =>
    fill(scratch, Object.fromEntries(names.map((name) => [name, `v\n${name}\n`])));

  for (const [pattern, expected] of Object.entries({
    '*.csv': ['B.csv', '_a.csv', 'a.csv'],
    '**/a.csv': ['a.csv', 'x/a.csv', 'x/y/a.csv'],
    'x/**': ['x/a.csv', 'x/y/a.csv', 'x/y/ab.txt'],
    '*/*/a*b.*': ['x/y/ab.txt'],
    '{x/y/|}a.csv': ['a.csv', 'x/y/a.csv'],
    '{a|a|*}.csv': /a \* inside a choice/,
    'a**.csv': /not a whole path segment/,
    '{a.csv': /unmatched brace/,
    'x/{..}/a.csv': /leaves its base path/,
    '${day}.csv': /needs a value for the argument day/,
    ['{a|b}'.repeat(14)]: /more than 10000 choices/,
  })) {
    it(`takes ${pattern.slice(0, 30)}`, async () => {
      fillNamed('a.csv', '_a.csv', 'B.csv', 'x/a.csv', 'x/y/a.csv', 'x/y/ab.txt');
      if (Array.isArray(expected)) assert.deepEqual(await valuesOf(pattern), expected);
      else await refuses(valuesOf(pattern), { code: 'USAGE', message: expected });
    });
  }

  it("matches each file's own header, after its own BOM and compression", async () => {
    fill(scratch, {
      'in/1.csv': '',
      'in/2.csv': '\uFEFF"sku",qty\nA1,3',
      'in/3.csv.gz': gzipSync('\uFEFFQTY,sku\r\n4,B\uFEFF\r\n'),
      'in/_SUCCESS': '',
      'in/.2.csv.crc': 'crc',
    });
    assert.deepEqual(await read(scratch.path('in/*')).toArray(), [
      { sku: 'A1', qty: 3n },
      { sku: 'B\uFEFF', qty: 4n },
    ]);
  });

  it('refuses a file with other columns, unless columns picks the shared ones', async () => {
    fill(scratch, { 'a.csv': 'v\nx\n', 'b.csv': 'w,v\n1,y\n', 'c.csv': 'w\n1\n' });
    await refuses(valuesOf('{a|b}.csv'), {
      code: 'COLUMN_MISMATCH',
      message: /b\.csv has a column "w", but .*a\.csv/,
    });
    await refuses(valuesOf('{a|c}.csv'), { code: 'COLUMN_MISMATCH', message: /c\.csv has no column "v"/ });
    assert.deepEqual(await valuesOf('{a|b}.csv', { columns: ['v'] }), ['x', 'y']);
  });

  it('refuses two formats', async () => {
    fill(scratch, { 'a.csv': 'v\nx\n', 'b.jsonl': '{"v":"y"}\n' });
    await refuses(valuesOf('*'), { code: 'USAGE', message: /a set has one format/ });
  });

  it('names the file and line of a bad row', async () => {
    fill(scratch, { 'a.csv': 'v\n1\n', 'b.csv': 'v\n2\nx\n' });
    const model = { columns: [{ name: 'v', type: 'INT' }] };
    await refuses(valuesOf('*.csv', { model }), {
      code: 'BAD_VALUE',
      source: scratch.path('b.csv'),
      line: 3,
    });
  });

  it('guesses again when a later file breaks the guess', async () => {
    fill(scratch, { 'a.jsonl': '{"v":1}\n', 'b.jsonl': '{"v":1.5,"w":true}\n' });
    await copy(scratch.path('*.jsonl'), scratch.path('out.csv'));
    assert.equal(scratch.read('out.csv'), 'v,w\n1,\n1.5,true\n');
    assert.equal((await runCopy(['*.jsonl', '-'], scratch)).stdout, 'v,w\n1,\n1.5,true\n');
  });

  it('leaves a table alone when nothing matches, unless that is allowed twice over', async () => {
    const table = `sqlite:${scratch.path('db')}#t`;
    await copy(scratch.write('a.csv', 'v\n1\n'), table);
    const none = scratch.path('*.tsv');
    await refuses(copy(none, table, { mode: 'truncate' }), { code: 'NOT_FOUND', message: /no file matches/ });
    await refuses(copy(none, table, { mode: 'truncate', in: { optional: true } }), { code: 'EMPTY_SOURCE' });
    await copy(scratch.path('missing.csv'), table, { mode: 'append', in: { optional: true } });
    assert.deepEqual(await read(table).toArray(), [{ v: 1n }]);
    await copy(none, table, { mode: 'truncate', allowEmpty: true, in: { optional: true } });
    assert.deepEqual(await read(table).toArray(), []);
  });

  it('reads a file whose name has pattern characters', async () => {
    fillNamed('a{1}.csv', 'b{.csv', 'c*.csv', 'cc.csv', 'd{x}/e.csv');
    assert.deepEqual(await valuesOf('a{1}.csv'), ['a{1}.csv']);
    assert.deepEqual(await valuesOf('b{.csv'), ['b{.csv']);
    assert.deepEqual(await valuesOf('c*.csv', { literal: true }), ['c*.csv']);
    assert.deepEqual(await valuesOf('d{x}', { resourcePattern: '*.csv' }), ['d{x}/e.csv']);
  });

  it('follows links, but not round a loop, and fails on one that leads nowhere', async () => {
    fillNamed('in/a.csv', 'else/b.csv');
    symlinkSync('../else', scratch.path('in/link'));
    symlinkSync('.', scratch.path('in/loop'));
    assert.deepEqual(await valuesOf('in/**/*.csv'), ['in/a.csv', 'else/b.csv']);
    symlinkSync('nowhere', scratch.path('in/c.csv'));
    await refuses(valuesOf('in/*.csv'), { code: 'NOT_FOUND' });
  });

  it('takes arguments on the command line', async () => {
    fillNamed('05/a.csv', '06/a.csv');
    const result = await runCopy(['${day}/*.csv', '-', '-A', 'day=06'], scratch);
    assertSucceeded(result);
    assert.equal(result.stdout, 'v\n06/a.csv\n');
    assertFailed(await runCopy(['${day}/*.csv', '-', '-A', 'x=1'], scratch), 2, /"day" is not set/);
  });

  it('reads in a job what an earlier transfer writes, within a resource', async () => {
    fill(scratch, { 'base{1}/in.csv': 'v\nb\na\n' });
    const job = {
      maxProcesses: 2,
      resources: { data: scratch.path('base{1}') },
      transfers: {
        split: {
          importer: '@data/in.csv',
          exporter: { resource: 'data', path: '${run}', resourcePattern: '{v}.csv' },
        },
        join: { importer: '@data/${run}/*.csv', exporter: '@data/out.csv' },
      },
    };
    await runJob(job, { arguments: { run: 'r1' } });
    assert.equal(scratch.read('base{1}/out.csv'), 'v\na\nb\n');
    await refuses(runJob(job, { arguments: { run: '../r2' } }), {
      message: /not inside the resource's base path/,
    });
  });
});
