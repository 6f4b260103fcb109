import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { assertCounts, assertWarnings, refuses } from '../../../support/assertions.js';
import { describeQuickOn, WRITE_METHODS } from '../../../support/databases.js';
import { numberedCsv } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';

const OLD = ['1,a,10', '2,b,20'];

describeQuickOn(['SQLite', 'PgBouncer', 'MariaDB'], 'loading by key', (db) => {
  const scratch = useScratch();
  const load = (csv, options, table = 't') => copy(scratch.write('in.csv', csv), db.location(table), options);
  const rows = async (table = 't') => (await db.query(`SELECT * FROM ${table} ORDER BY 1, 2, 3`)).map(String);
  const create = (constraints) =>
    db.exec(`CREATE TABLE t (id INTEGER NOT NULL, name VARCHAR(20) NOT NULL, n INTEGER DEFAULT 7${constraints && `, ${constraints}`});
      INSERT INTO t VALUES (1, 'a', 10), (2, 'b', 20)`);

  // prettier-ignore
  for (const [title, constraints, options, csv, expected, ...warnings] of [
    ['updates and inserts', 'PRIMARY KEY (id)', {}, 'id,name,n\n3,c,30\n2,x,\n1,a,10\n', ['1,a,10', '2,x,', '3,c,30']],
    ['lets the last row of a key win', 'PRIMARY KEY (id)', {}, 'id,name,n\n2,z,1\n3,z,2\n2,y,3\n3,y,4\n2,x,5\n', ['1,a,10', '2,x,5', '3,y,4'], /same key.*3 rows/],
    ['keeps the columns that the source lacks', 'PRIMARY KEY (id)', {}, 'name,id\nx,2\nc,3\n', ['1,a,10', '2,x,20', '3,c,7']],
    ['needs a required column only for new rows', 'PRIMARY KEY (id)', {}, 'id,n\n2,0\n', ['1,a,10', '2,b,0']],
    ['matches every column of a key', 'PRIMARY KEY (name, id)', {}, 'id,name,n\n1,a,0\n1,b,5\n', ['1,a,0', '1,b,5', '2,b,20']],
    ['takes nothing but the key', 'PRIMARY KEY (id, name)', {}, 'id,name\n1,a\n3,c\n', [...OLD, '3,c,7']],
    ['takes a key that has no index', '', { key: ['NAME'] }, 'id,name,n\n5,b,0\n6,c,0\n', ['1,a,10', '5,b,0', '6,c,0']],
    ['takes another key than the primary one', 'PRIMARY KEY (id)', { key: ['name'] }, 'id,name\n5,b\n', ['1,a,10', '5,b,20']],
    ['lets a row take a unique value that an earlier one gave up', 'PRIMARY KEY (id), UNIQUE (name)', {}, 'id,name\n2,c\n1,b\n3,a\n', ['1,b,10', '2,c,20', '3,a,7']],
    ['changes nothing for no rows', 'PRIMARY KEY (id)', {}, 'id,name\n', OLD],
    ['removes the keys that arrive', 'PRIMARY KEY (id)', { mode: 'delete' }, 'id\n2\n2\n9\n', ['1,a,10'], /matched no row.*1 key/],
    ['ignores the other columns', 'PRIMARY KEY (id)', { mode: 'delete' }, 'n,id,other\nmany,1,x\n', ['2,b,20']],
    ['matches every column of a key', 'PRIMARY KEY (id, name)', { mode: 'delete' }, 'name,id\nb,1\nb,2\n', ['1,a,10'], /matched no row/],
    ['reads bare keys in the order of the key', '', { mode: 'delete', key: ['n', 'id'], in: { header: false } }, '20,2\n', ['1,a,10']],
    ['reads whole rows without a header', 'PRIMARY KEY (id)', { mode: 'delete', in: { header: false } }, '2,x,y\n', ['1,a,10']],
    ['changes nothing for no rows', 'PRIMARY KEY (id)', { mode: 'delete' }, 'id\n', OLD],
  ]) {
    it(`${options.mode ?? 'merge'} ${title}`, async () => {
      await create(constraints);
      for (const out of Object.values(WRITE_METHODS)) {
        await db.exec("DELETE FROM t; INSERT INTO t VALUES (1, 'a', 10), (2, 'b', 20)");
        const summary = await load(csv, { mode: 'merge', ...options, out });
        assert.deepEqual(await rows(), expected);
        assertCounts(summary, csv.split('\n').length - (options.in ? 1 : 2));
        assertWarnings(summary, ...warnings);
      }
    });
  }

  // prettier-ignore
  for (const [title, constraints, mode, csv, expected] of [
    ["a new row with another row's unique value", 'PRIMARY KEY (id), UNIQUE (name)', 'merge', 'id,name,n\n4,d,0\n3,a,0\n', { code: 'CONSTRAINT', line: 3 }],
    ["an update to another row's unique value", 'PRIMARY KEY (id), UNIQUE (name)', 'merge', 'id,name,n\n4,d,0\n2,a,0\n', { code: 'CONSTRAINT', line: 3 }],
    ['a new row without a required column', 'PRIMARY KEY (id)', 'merge', 'id,n\n1,0\n3,0\n', { code: 'CONSTRAINT', line: 3, column: 'name' }],
    ['a NULL key', 'PRIMARY KEY (id)', 'merge', 'id,name\n,x\n', { code: 'BAD_VALUE', line: 2, column: 'id', message: /NULL.*key/ }],
    ['a source without the key', 'PRIMARY KEY (id)', 'merge', 'name\nx\n', { code: 'COLUMN_MISMATCH' }],
    ['a source without the key', 'PRIMARY KEY (id)', 'delete', 'name\nx\n', { code: 'COLUMN_MISMATCH' }],
    ['a key of another type', 'PRIMARY KEY (id)', 'delete', 'id\n1\n2x\n', { code: 'BAD_VALUE', line: 3 }],
    ['a table without a key', '', 'merge', 'id,name\n1,x\n', { code: 'USAGE', message: /option key: / }],
    ['a table without a key', '', 'delete', 'id\n1\n', { code: 'USAGE', message: /option key: / }],
    ...(db.family === 'sqlite' ? [['an update that would replace another row', 'PRIMARY KEY (id), UNIQUE (name) ON CONFLICT REPLACE', 'merge', 'id,name\n2,a\n', { code: 'CONSTRAINT', line: 2 }]] : []),
  ]) {
    it(`${mode} refuses ${title}`, async () => {
      await create(constraints);
      await refuses(load(csv, { mode }), expected);
      assert.deepEqual(await rows(), OLD);
    });
  }

  it('reaches every row that shares a key', async () => {
    await create('');
    await db.exec("INSERT INTO t VALUES (2, 'c', 30)");
    assertCounts(await load('id,n\n2,0\n', { mode: 'merge', key: ['id'] }), 1);
    assert.deepEqual(await rows(), ['1,a,10', '2,b,0', '2,c,0']);
    assertWarnings(await load('id\n2\n9\n', { mode: 'delete', key: ['id'] }), /matched no row.*1 key/);
    assert.deepEqual(await rows(), ['1,a,10']);
  });

  it('delete counts a row that a cascade removed first', async () => {
    await db.exec(`CREATE TABLE t (id INTEGER PRIMARY KEY, up INTEGER, n INTEGER, FOREIGN KEY (up) REFERENCES t (id) ON DELETE CASCADE);
      INSERT INTO t VALUES (1, NULL, 0), (2, 1, 0)`);
    assertWarnings(await load('id\n1\n2\n', { mode: 'delete' }));
    assert.deepEqual(await rows(), []);
  });

  it('merge creates a missing table with its key, and delete does not', async () => {
    const csv = 'id,name,n\n1,a,1\n1,b,2\n';
    await refuses(load(csv, { mode: 'delete', key: ['id'] }), { code: 'NOT_FOUND' });
    await refuses(load(csv, { mode: 'merge' }), { code: 'USAGE' });
    assert.deepEqual(await db.tables(), []);
    await load(csv, { mode: 'merge', key: ['id'] });
    await load('id,n\n1,3\n', { mode: 'merge' });
    assert.deepEqual([await db.tables(), await rows()], [['t'], ['1,b,3']]);
  });

  it("takes columns named like the engine's own", async () => {
    const csv = 'windlass_row,windlass_rank,given\n1,2,3\n';
    await load(csv, { mode: 'merge', key: ['windlass_row'], rejects: scratch.path('rejects.jsonl') });
    assert.deepEqual(await rows(), ['1,2,3']);
  });

  it('merges and deletes many batches, also from the table itself [long]', async () => {
    await load(numberedCsv(15_000), { key: ['id'] });
    assertCounts(await load(numberedCsv(30_000).replaceAll('name ', 'new '), { mode: 'merge' }), 30_000);
    assertCounts(
      await copy(db.location('t'), db.location('t'), { mode: 'delete', where: 'id > 10' }),
      29_990,
    );
    assert.deepEqual(await db.query('SELECT count(*), max(name) FROM t'), [['10', 'new 9']]);
  });

  for (const [mode, statement] of [
    ['merge', /^UPDATE .*^INSERT/ms],
    ['delete', /^DELETE/m],
  ]) {
    it(`shows the SQL of ${mode} in a dry run`, async () => {
      await create('PRIMARY KEY (id)');
      assert.match((await load('id,name\n1,x\n', { mode, dryRun: true })).statements.join('\n'), statement);
      assert.deepEqual(await rows(), OLD);
    });
  }
});
