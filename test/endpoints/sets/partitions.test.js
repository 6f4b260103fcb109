import assert from 'node:assert/strict';
import Database from 'better-sqlite3';
import { copy, read } from 'windlass';
import { useScratch } from '../../support/scratch.js';
import { fill } from './support.js';

const MODEL = {
  name: 'sale',
  columns: [
    { name: 'v', type: 'TEXT' },
    { name: 'year', type: 'INT' },
  ],
};

describe('folders named for the values of a column', () => {
  const scratch = useScratch();
  const rowsOf = (pattern, options) => read(scratch.path(pattern), options).toArray();

  async function put(format, ...folders) {
    for (const [at, folder] of folders.entries()) {
      const out = { literal: true };
      await copy(scratch.write('row.csv', `v\nrow${at}\n`), scratch.path(`${folder}/p.${format}`), { out });
    }
  }

  async function inTable(columns, source, options) {
    const db = new Database(scratch.path('db'));
    try {
      db.exec(`DROP TABLE IF EXISTS t; CREATE TABLE t (${columns})`);
      await copy(scratch.path(source), `sqlite:${scratch.path('db')}#t`, options);
      return db.prepare('SELECT * FROM t').all().map(Object.values);
    } finally {
      db.close();
    }
  }

  for (const format of ['parquet', 'csv', 'jsonl']) {
    describe(`around ${format} files`, () => {
      const all = `t/**/*.${format}`;

      it('are columns, with types, escapes and NULL', async () => {
        await put(
          format,
          't/year=2023/month=01/day=2023-01-31/shop=a+b%2Fc%E8%A1%A8%zz',
          't/year=2024/month=12/day=__HIVE_DEFAULT_PARTITION__/shop=NULL',
        );
        assert.deepEqual(await rowsOf(all), [
          { v: 'row0', year: 2023n, month: '01', day: '2023-01-31', shop: 'a+b/c表%zz' },
          { v: 'row1', year: 2024n, month: '12', day: null, shop: null },
        ]);
        const reader = read(scratch.path(all));
        const { columns } = await reader.describe();
        reader.destroy();
        assert.deepEqual(
          columns.map(({ type }) => type),
          ['TEXT', 'LONG', 'TEXT', 'DATE', 'TEXT'],
        );
      });

      it('fill the columns that a table has, and no others', async () => {
        await put(format, 't/year=2023/month=01', 't/year=2024/month=12');
        assert.deepEqual(await inTable('month INTEGER, v TEXT', all), [
          [1, 'row0'],
          [12, 'row1'],
        ]);
        assert.deepEqual(await inTable('v TEXT, year TEXT', `t/year=2023/month=01/p.${format}`), [
          ['row0', '2023'],
        ]);
      });

      it('can be chosen by columns or a model', async () => {
        await put(format, 't/year=2023/month=01');
        assert.deepEqual(await rowsOf(all, { columns: ['year', 'v'] }), [{ year: 2023n, v: 'row0' }]);
        assert.deepEqual(await rowsOf(all, { columns: ['year'] }), [{ year: 2023n }]);
        assert.deepEqual(await rowsOf(all, { columns: ['v'] }), [{ v: 'row0' }]);
        assert.deepEqual(await rowsOf(all, { model: MODEL }), [{ v: 'row0', year: 2023 }]);
      });

      it('give way to a column of the files', async () => {
        await put(format, 't/V=other');
        assert.deepEqual(await rowsOf(all), [{ v: 'row0' }]);
        assert.deepEqual(await rowsOf(all, { columns: ['v'] }), [{ v: 'row0' }]);
      });

      it('are the same in splits [long]', async () => {
        await put(format, 't/k=1', 't/k=2', 't/k=x');
        const { splits } = await copy(scratch.path(all), scratch.path('out.csv'), {
          parallel: 2,
          splitBytes: 1,
        });
        assert.deepEqual([splits, scratch.read('out.csv')], [3, 'v,k\nrow0,1\nrow1,2\nrow2,x\n']);
      });
    });
  }

  it('count from the partitions that the base path ends with', async () => {
    await put('csv', 'env=prod/t/year=2023/month=1');
    assert.deepEqual(await rowsOf('env=prod/t/year=2023/*/*.csv'), [{ v: 'row0', year: 2023n, month: 1n }]);
  });

  it('are NULL for a file that lies outside them, and empty for an empty value', async () => {
    await put('parquet', 't/k=', 't/other');
    assert.deepEqual(await rowsOf('t/*/*.parquet'), [
      { v: 'row0', k: '' },
      { v: 'row1', k: null },
    ]);
  });

  it('follow the option, which one file needs outside a table', async () => {
    await put('csv', 'k=a');
    assert.deepEqual(await rowsOf('k=a/p.csv'), [{ v: 'row0' }]);
    assert.deepEqual(await rowsOf('k=a/p.csv', { hivePartitioning: true }), [{ v: 'row0', k: 'a' }]);
    assert.deepEqual(await rowsOf('*/p.csv', { hivePartitioning: false }), [{ v: 'row0' }]);
  });

  it('go with files that have no header', async () => {
    fill(scratch, { 't/year=2023/000000_0': 'a,1\n' });
    const options = { format: 'csv', header: false };
    const expected = [{ v: 'a', n: 1n, year: 2023n }];
    assert.deepEqual(await rowsOf('t/*/*', { ...options, columns: ['v', 'n'] }), expected);
    assert.deepEqual(await rowsOf('t/*/*', { ...options, columns: ['v', 'n', 'year'] }), expected);
    assert.deepEqual(await inTable('v TEXT, n INT', 't/*/*', { in: options }), [['a', 1]]);
    assert.deepEqual(await inTable('v TEXT, n INT, year INT', 't/*/*', { in: options }), [['a', 1, 2023]]);
  });

  it("keep their own spelling beside the files' date pattern", async () => {
    fill(scratch, { 't/day=2024-01-05/p.csv': 'at\n31/01/2024\n' });
    const options = { in: { date: 'dd/MM/yyyy' } };
    assert.deepEqual(await inTable('at DATE, day DATE', 't/*/*', options), [['2024-01-31', '2024-01-05']]);
  });
});
