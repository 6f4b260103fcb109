import assert from 'node:assert/strict';
import { pipeline } from 'node:stream/promises';
import { copy, read, write } from 'windlass';
import { assertCounts, refuses, until } from '../../../support/assertions.js';
import { describeEachDatabase, describeQuickOn, READ_METHODS } from '../../../support/databases.js';
import { run, runModule, shellWords, WINDLASS } from '../../../support/processes.js';
import { MANY, numberedCsv, readAll } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';

describeQuickOn(['SQLite', 'PgBouncer', 'MySQL'], 'reading a table', (db) => {
  const scratch = useScratch();

  beforeEach(() =>
    db.exec(`CREATE TABLE t (id ${db.types.INT} NOT NULL PRIMARY KEY, name VARCHAR(9));
      INSERT INTO t VALUES (1, 'a'), (2, 'b?'), (3, NULL)`),
  );

  for (const [method, options] of Object.entries(READ_METHODS)) {
    describe(method, () => {
      // prettier-ignore
      for (const [selection, expected] of [
        [{ where: "id = 1 OR name = 'b?'", columns: ['name', 'id'] }, 'name,id\na,1\nb?,2\n'],
        [{ where: 'id > 2 -- the last' }, 'id,name\n3,\n'],
        [{ where: 'id > 3' }, 'id,name\n'],
        [{ query: 'SELECT id * 2 AS twice, name FROM t WHERE id < 3 ORDER BY id DESC;' }, 'twice,name\n4,b?\n2,a\n'],
        [{ query: 'WITH u AS (SELECT id FROM t) SELECT count(*) AS n FROM u -- all' }, 'n\n3\n'],
      ]) {
        it(`selects ${JSON.stringify(selection)}`, async () => {
          await copy(db.location(selection.query ? undefined : 't'), scratch.path('out.csv'), { ...selection, in: options });
          assert.equal(scratch.read('out.csv'), expected);
        });
      }

      it('reports an unknown column and bad SQL', async () => {
        const reading = (selection) => readAll(db.location('t'), { ...options, ...selection });
        await refuses(reading({ columns: ['nmae'] }), { code: 'COLUMN_MISMATCH', message: /nmae/ });
        await refuses(reading({ where: 'nmae = 1' }), { code: 'DATABASE', message: /nmae/ });
        await until(db.isIdle, 'the database is released');
      });
    });
  }

  it('describes its columns and key', async () => {
    const reader = read(db.location('t'));
    const { columns, key } = await reader.describe();
    reader.destroy();
    assert.deepEqual(
      columns.map(({ name, type, nullable = true }) => [name, type, nullable]),
      [
        ['id', 'INT', false],
        ['name', 'TEXT', true],
      ],
    );
    assert.deepEqual(key, ['id']);
    await until(db.isIdle, 'the database is released');
  });

  it('is copied onto itself', async () => {
    assertCounts(await copy(db.location('t'), db.location('t'), { mode: 'truncate', where: 'id < 3' }), 2);
    assert.deepEqual(await db.query('SELECT id FROM t ORDER BY id'), [['1'], ['2']]);
  });

  it('reads a view', async () => {
    await db.exec('CREATE VIEW v AS SELECT id FROM t WHERE name IS NULL');
    assert.deepEqual(await readAll(db.location('v')), [{ id: 3 }]);
  });
});

describeEachDatabase('a large table [long]', (db) => {
  const scratch = useScratch();
  const totals = (table) => db.query(`SELECT count(*), sum(id), max(name) FROM ${table}`);
  const ALL = [[String(MANY), String((MANY * (MANY + 1)) / 2), `name ${MANY - 1}`]];

  beforeEach(() => copy(scratch.write('in.csv', numberedCsv(MANY)), db.location('t')));

  for (const [method, options] of Object.entries({ 'in bulk': {}, 'by cursor': { batchGetUnit: 1000 } })) {
    it(`is copied onto itself ${method}`, async () => {
      assertCounts(await copy(db.location('t'), db.location('t'), { mode: 'truncate', in: options }), MANY);
      assert.deepEqual(await totals('t'), ALL);
      assert.deepEqual(await db.tables(), ['t']);
    });

    it(`lets the process end when a reader ${method} stops early`, async () => {
      const program = `for await (const { id } of windlass.read(args[0], ${JSON.stringify(options)})) {
        console.log(String(id));
        if (id === 5n) break;
      }`;
      const ended = await runModule(program, [db.location('t')], scratch);
      assert.deepEqual(ended, { status: 0, stdout: '1\n2\n3\n4\n5\n', stderr: '' });
    });
  }

  it('is piped onto itself', async () => {
    await pipeline(read(db.location('t')), write(db.location('t'), { mode: 'truncate' }));
    assert.deepEqual(await totals('t'), ALL);
  });

  it('is unchanged when a bad row is piped onto it', async () => {
    await db.exec('CREATE UNIQUE INDEX ids ON t (id)');
    const repeated = read(db.location('t')).map((record) =>
      record.id === 7n ? { ...record, id: 1n } : record,
    );
    await refuses(pipeline(repeated, write(db.location('t'), { mode: 'truncate' })), { code: 'CONSTRAINT' });
    assert.deepEqual(await totals('t'), ALL);
  });

  it('is appended to itself once', async () => {
    assertCounts(await copy(db.location('t'), db.location('t'), { mode: 'append' }), MANY);
    assert.deepEqual(await db.query('SELECT count(*) FROM t'), [[String(2 * MANY)]]);
  });

  it('is copied and piped to other tables of its database', async () => {
    await copy(db.location('t'), db.location('copied'));
    await pipeline(read(db.location('t')), write(db.location('piped')));
    assert.deepEqual([await totals('copied'), await totals('piped')], [ALL, ALL]);
  });

  it('is released when its reader is cancelled', async () => {
    const controller = new AbortController();
    const reading = read(db.location('t'), { signal: controller.signal }).forEach(() => controller.abort());
    await refuses(reading, { code: 'ABORTED' });
    await until(db.isIdle, 'the database is released');
  });

  it('is piped to head without a word of complaint', async () => {
    const command = `${shellWords([...WINDLASS, 'copy', db.location('t'), '-'])} | head -n 2`;
    assert.deepEqual(await run(['sh', '-c', command], scratch), {
      status: 0,
      stdout: numberedCsv(1),
      stderr: '',
    });
  });
});
