import assert from 'node:assert/strict';
import { pipeline } from 'node:stream/promises';
import { copy, read, write } from 'windlass';
import { assertCounts, refuses, until } from '../../../support/assertions.js';
import { describeQuickOn, WRITE_METHODS } from '../../../support/databases.js';
import { assertFailed, runCopy, startCopy } from '../../../support/processes.js';
import { MANY, numberedCsv, writeAll } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';

const OLD = [['0', 'old']];
const NEW = [
  ['1', 'name 1'],
  ['2', 'name 2'],
];

describeQuickOn(['SQLite', 'PgBouncer', 'MariaDB'], 'loading a table', (db) => {
  const scratch = useScratch();
  const load = (csv, options, table = 't') => copy(scratch.write('in.csv', csv), db.location(table), options);
  const rows = () => db.query('SELECT * FROM t ORDER BY id');

  async function assertUnchanged() {
    await until(db.isIdle, 'the database is released');
    assert.deepEqual(await rows(), OLD);
    assert.deepEqual(await db.tables(), ['t']);
  }

  beforeEach(() =>
    db.exec(`CREATE TABLE t (id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL CHECK (name <> 'banned'));
      INSERT INTO t VALUES (0, 'old')`),
  );

  for (const [method, out] of Object.entries(WRITE_METHODS)) {
    describe(method, () => {
      for (const [title, options, expected] of [
        ['appends', { mode: 'append' }, [...OLD, ...NEW]],
        ['truncates', { mode: 'truncate' }, NEW],
        ['truncates by DELETE', { mode: 'truncate', clear: 'delete' }, NEW],
      ]) {
        it(title, async () => {
          assertCounts(await load(numberedCsv(2), { out: { ...out, ...options } }), 2);
          assert.deepEqual(await rows(), expected);
        });
      }

      for (const [title, last, expected] of [
        ['a repeated key', '2,again', { code: 'CONSTRAINT' }],
        ['a failed CHECK', '9,banned', { code: 'CONSTRAINT' }],
        ['a NULL', '9,', { code: 'BAD_VALUE', column: 'name' }],
        ['a value of another type', 'nine,x', { code: 'BAD_VALUE', column: 'id', value: 'nine' }],
        ['a short record', '9', { code: 'BAD_RECORD' }],
      ]) {
        it(`gives the line of ${title}, and changes nothing`, async () => {
          const csv = `id,name\n1,"two\nlines"\n\n2,b\n3,c\n4,d\n${last}\n5,e\n`;
          for (const mode of ['truncate', 'append']) {
            await refuses(load(csv, { mode, out }), { ...expected, source: scratch.path('in.csv'), line: 8 });
            await assertUnchanged();
          }
        });
      }
    });
  }

  for (const out of [{}, { batchPutUnit: MANY }]) {
    it(`gives the line of a repeated key after many batches, with ${JSON.stringify(out)} [long]`, async () => {
      const loading = load(`${numberedCsv(MANY / 2)}1,again\n`, { mode: 'truncate', out });
      await refuses(loading, { code: 'CONSTRAINT', line: MANY / 2 + 2 });
      await assertUnchanged();
    });
  }

  it('needs a mode only if the table holds rows', async () => {
    await refuses(load(numberedCsv(2)), { code: 'MODE_REQUIRED' });
    await refuses(writeAll(db.location('t'), [{ id: 1, name: 'a' }]), { code: 'MODE_REQUIRED' });
    await assertUnchanged();
    await db.exec('DELETE FROM t');
    await load(numberedCsv(2));
    assert.deepEqual(await rows(), NEW);
  });

  for (const [title, empty] of Object.entries({
    'a header alone': (options) => load('id,name\n', options),
    'an empty file': (options) => load('', options),
    'no records': (options) => writeAll(db.location('t'), [], options),
    'a condition that matches nothing': (options) =>
      copy(db.location('t'), db.location('t'), { ...options, where: 'id < 0' }),
  })) {
    it(`lets ${title} empty the table only with allowEmpty`, async () => {
      await refuses(empty({ mode: 'truncate' }), { code: 'EMPTY_SOURCE' });
      await assertUnchanged();
      assertCounts(await empty({ mode: 'truncate', allowEmpty: true }), 0);
      assert.deepEqual(await rows(), []);
    });
  }

  it('appends no rows without allowEmpty', async () => {
    assertCounts(await load('id,name\n', { mode: 'append' }), 0);
    await assertUnchanged();
  });

  it('is not emptied by empty standard input [long]', async () => {
    assertFailed(await runCopy(['-', db.location('t'), '--mode', 'truncate'], scratch), 1, /allow-?empty/i);
    await assertUnchanged();
  });

  it('is not emptied by a source that does not exist, even with allowEmpty', async () => {
    for (const source of [scratch.path('typo.csv'), db.location('typo')]) {
      const copying = copy(source, db.location('t'), { mode: 'truncate', allowEmpty: true });
      await refuses(copying, { code: 'NOT_FOUND', message: /typo/ });
    }
    await assertUnchanged();
  });

  it('leaves no new table behind after a failure', async () => {
    await refuses(load(`${numberedCsv(MANY / 2)}short\n`, {}, 'fresh'), { code: 'BAD_RECORD' });
    await assertUnchanged();
  });

  it('shows the SQL of a dry run, and changes nothing', async () => {
    for (const [table, statement] of [
      ['t', /^(?:TRUNCATE|DELETE)/m],
      ['fresh', /^CREATE TABLE .*fresh/ms],
    ]) {
      const { statements, written } = await load(numberedCsv(2), { mode: 'truncate', dryRun: true }, table);
      assert.match(statements.join('\n'), statement);
      assert.equal(written, 0);
    }
    await assertUnchanged();
  });

  it('rolls back when a transform throws [long]', async () => {
    const failure = new Error('from the transform');
    async function* failLate(records) {
      for await (const record of records) {
        if (record.id > MANY / 2) throw failure;
        yield record;
      }
    }
    const writer = write(db.location('t'), { mode: 'truncate' });
    await assert.rejects(
      pipeline(read(scratch.write('in.csv', numberedCsv(MANY))), failLate, writer),
      failure,
    );
    assert.equal((await writer.result).outcome, 'failed');
    await assertUnchanged();
  });

  for (const [signal, status] of [
    ['SIGINT', 130],
    ['SIGKILL', 'SIGKILL'],
  ]) {
    it(`rolls back on ${signal}${signal === 'SIGINT' ? ' [long]' : ''} [long]`, async () => {
      const { child, ended } = await startCopy(
        [db.location('t'), '--mode', 'truncate'],
        scratch,
        numberedCsv(MANY),
      );
      await until(async () => !(await db.isIdle()), 'the load has begun');
      child.kill(signal);
      assert.equal((await ended).status, status);
      await assertUnchanged();
    });
  }
});
