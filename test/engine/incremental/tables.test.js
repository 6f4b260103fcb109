import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { copy, filter, project, update } from 'windlass';
import { assertCounts, assertWarnings, refuses } from '../../support/assertions.js';
import { describeQuickOn } from '../../support/databases.js';
import { assertSucceeded, runCopy } from '../../support/processes.js';
import { useScratch } from '../../support/scratch.js';
import { KEYS, tablesOf } from './support.js';

/** It holds up the first split for as long as a file that it makes is there. */
const WAITING = `
  import { existsSync, writeFileSync } from 'node:fs';
  import { setTimeout } from 'node:timers/promises';
  import { update } from '${import.meta.resolve('windlass')}';
  export default update(async ({ id }) => {
    if (Number(id) !== 0) return;
    writeFileSync('waiting', '');
    while (existsSync('waiting')) await setTimeout(10);
  });`;

describeQuickOn(['SQLite'], 'incremental', (database) => {
  const scratch = useScratch();
  const { source, target, add, run, ids } = tablesOf(database);
  const load = (text, options) =>
    copy(scratch.write('in.csv', `id,at\n${text}`), database.location('t'), {
      incremental: 'at',
      ...options,
    });
  const wholeSeconds =
    { sqlite: 'DATETIME(0)', mysql: 'datetime(0)', sqlserver: 'datetime2(0)' }[database.family] ??
    'timestamp(0)';

  for (const [title, key] of Object.entries(KEYS)) {
    describe(title, () => {
      it('starts from an empty source and an empty table', async () => {
        await source('INT');
        await target('INT', key);
        assertCounts(await run(), 0);
        await add([1, 1]);
        assertCounts(await run(), 1);
        assert.deepEqual(await ids(), [1]);
      });

      it('looks back for a row that commits late', async () => {
        await source('DATETIME', key);
        await add([1, "'2024-02-29 23:00:00'"], [2, "'2024-03-01 00:05:00'"]);
        await run();
        await add([3, "'2024-02-29 23:55:00'"]);
        assertCounts(await run({ lookBack: '599s' }), 1);
        assertCounts(await run({ lookBack: '10m' }), 2);
        assertCounts(await run({ lookBack: '999999999d' }), 3);
        assert.deepEqual(await ids(), [1, 2, 3]);
      });

      it('reads rows with NULL every time', async () => {
        await source('INT', key);
        await add([1, 'NULL']);
        await run();
        await add([2, 5], [3, 7]);
        await run();
        await add([4, 'NULL']);
        assertCounts(await run(), 3);
        assert.deepEqual(await ids(), [1, 2, 3, 4]);
      });

      it('follows a target that rounds times', async () => {
        const at = (seconds) => `'2024-02-01 10:00:0${seconds}'`;
        await source('DATETIME');
        await target(wholeSeconds, key);
        await add([1, at(0.4)], [2, at(0.6)]);
        await run({ out: { round: true } });
        await add([3, at(0.7)]);
        assert.equal((await run({ out: { round: true } })).written, 2);
        assert.deepEqual(await ids(), [1, 2, 3]);
      });

      it('follows a target that rounds decimals', async () => {
        await source('DECIMAL');
        await target('decimal(5,1)', key);
        await add([1, '-2.06'], [2, '-1.94'], [3, '-10']);
        await run({ out: { round: true } });
        await add([4, '-1.93'], [5, '-2.04']);
        assert.equal((await run({ out: { round: true }, lookBack: 0.1 })).written, 3);
        assert.deepEqual(await ids(), [1, 2, 3, 4, 5]);
      });

      it('goes on through the hour that a wall clock repeats', async () => {
        await target('DATETIME', key);
        const first = '1,2024-11-03T05:50:00Z\n';
        await load(first, { out: { zone: 'America/New_York' } });
        await load(`${first}2,2024-11-03T06:10:00Z\n`, { out: { zone: 'America/New_York' } });
        assert.deepEqual(await ids(), [1, 2]);
      });

      it('keeps instants apart from the zone of a session', async () => {
        const [type, zone] = database.family === 'mysql' ? ['timestamp(6) NULL', ''] : ['TIMESTAMPTZ', 'Z'];
        await source(type);
        await target(type, key);
        const at = (time) => `'2024-02-01 ${time}${zone}'`;
        await add([1, at('08:00:00')], [2, at('10:00:00.000001')]);
        for (const name of ['Asia/Tokyo', 'America/Lima'])
          await run({ in: { zone: name }, out: { zone: name } });
        await add([3, at('10:00:00.000001')]);
        assert.equal((await run({ in: { zone: 'Asia/Tokyo' } })).written, 2);
        assert.deepEqual(await ids(), [1, 2, 3]);
      });

      it('filters a file, in one or in splits [long]', async () => {
        const rows = (count) => Array.from({ length: count }, (_, id) => `${id},${id >> 1}\n`).join('');
        const options = key ? { key: ['id'] } : {};
        await load(rows(19), options);
        const { read, written } = await load(rows(21), options);
        assert.deepEqual([read, written], [21, 3]);
        const split = await load(rows(300), { ...options, parallel: 2, splitBytes: 500 });
        assert.deepEqual([split.written, split.splits > 1], [280, true]);
        assert.deepEqual(await ids(), [...Array(300).keys()]);
      });

      it('refuses to commit after another run has moved the position', async () => {
        await target('INT', key);
        await load('1,1\n');
        let other;
        const overtaken = filter(() => (other ??= load('1,1\n2,2\n3,3\n')).then(() => true));
        await refuses(load('1,1\n2,2\n', { transform: overtaken }), {
          code: 'UNSAFE',
          message: /run this again/,
        });
        assert.deepEqual(await ids(), [1, 2, 3]);
      });

      it('repeats no row when runs start together [long]', async () => {
        await source('INT');
        await target('INT', key);
        for (const id of [1, 2, 3]) {
          await add([id, id]);
          const results = await Promise.allSettled([run(), run(), run()]);
          assert.ok(results.some(({ status }) => status === 'fulfilled'));
          assert.deepEqual(await ids(), [1, 2, 3].slice(0, id));
        }
      });

      it('leaves the position where it was after a bad row', async () => {
        await target('INT', key);
        await load('1,1\n');
        await refuses(load('1,1\nx,2\n3,3\n'), { code: 'BAD_VALUE' });
        assert.deepEqual(await ids(), [1]);
        await load('1,1\n2,2\n3,3\n');
        assert.deepEqual(await ids(), [1, 2, 3]);
      });
    });
  }

  for (const where of ['created', 'keyless']) {
    it(`merges a changed row by the source's key into a ${where} table`, async () => {
      await source('INT', 'PRIMARY KEY');
      if (where === 'keyless') await target('INT');
      await add([1, 1], [2, 2]);
      await run();
      await database.exec("UPDATE s SET at = 3, note = 'new' WHERE id = 1");
      await run();
      assert.deepEqual(await database.query('SELECT id, note FROM t ORDER BY id'), [
        ['1', 'new'],
        ['2', null],
      ]);
    });
  }

  it('does not replace rows that the source no longer has, unless allowed', async () => {
    await load('1,1\n2,2\n');
    await refuses(load('3,3\n4,4\n'), { code: 'UNSAFE', message: /only 0 of those 1/ });
    assert.deepEqual(await ids(), [1, 2]);
    await load('3,3\n', { allowEmpty: true });
    assert.deepEqual(await ids(), [1, 3]);
  });

  for (const options of [
    { where: 'id = 1 OR id = 2 OR id = 4 -- some' },
    { query: 'SELECT id, at FROM s WHERE id <> 3 -- some' },
  ]) {
    it(`adds its condition to ${Object.keys(options)[0]}`, async () => {
      await source('INT');
      await add([1, 1], [2, 2]);
      await run(options);
      await add([3, 3], [4, 4]);
      assertCounts(await run(options), 2);
      assert.deepEqual(await ids(), [1, 2, 4]);
    });
  }

  it('follows the column through rename and through a model', async () => {
    const columns = [
      { name: 'id', type: 'INT', sqlName: 'id' },
      { name: 'stamp', type: 'INT', sqlName: 'at' },
    ];
    const options = { incremental: 'stamp', in: { model: { columns } }, rename: { stamp: 'seen' } };
    await source('INT');
    await add([1, 1], [2, 2]);
    await run(options);
    assertCounts(await run(options), 1);
    assert.deepEqual(await database.query('SELECT seen FROM t ORDER BY 1'), [['1'], ['2']]);
  });

  it('lets operators change any column but its own', async () => {
    await source('INT');
    await add([1, 1], [2, 2]);
    await run({ transform: update((row) => void (row.note = 'seen')) });
    await refuses(run({ transform: update((row) => void (row.at += 1)) }), {
      message: /an operator changed "at"/,
    });
    await refuses(run({ transform: project(['id']) }), { message: /output has no column "at"/ });
    await refuses(run({ out: { columns: ['id'] } }), { message: /"at" must be written/ });
    assert.deepEqual(await ids(), [1, 2]);
  });

  it('reads every row of text that the target holds as numbers, and refuses the reverse', async () => {
    await source('TEXT');
    await target('INT');
    await add([1, "'8'"], [2, "'9'"]);
    await run();
    await add([3, "'10'"]);
    assertWarnings(await run(), /every row was read/);
    assert.deepEqual(await ids(), [1, 2, 3]);
    await refuses(copy(database.location('t'), database.location('s'), { incremental: 'at' }), {
      message: /holds it as text/,
    });
  });

  it('shows its conditions in a dry run', async () => {
    await source('INT');
    await add([1, 40], [2, 50]);
    await run();
    await add([3, 60]);
    const { statements } = await run({ dryRun: true, lookBack: 8 });
    assert.match(statements[0], /SELECT .* >= 42 /s);
    assert.ok(statements.some((sql) => /^DELETE .* >= 42 /.test(sql)));
    assert.deepEqual(await ids(), [1, 2]);
  });

  it('gives tasks the condition [long]', async () => {
    const rows = (first, count) => Array.from({ length: count }, (_, at) => [first + at, first + at]);
    await source('INT', 'PRIMARY KEY');
    await add(...rows(0, 900));
    await run();
    await add(...rows(900, 900));
    const summary = await run({ parallel: 2, splitBytes: 2000, snapshot: false });
    assertCounts(summary, 901);
    assert.ok(summary.splits > 1);
    assert.equal((await ids()).length, 1800);
  });

  for (const when of ['first', 'second']) {
    it(`loses no change that is made between the splits of the ${when} run [long]`, async () => {
      if (database.family === 'sqlite') await database.exec('PRAGMA journal_mode = WAL');
      await source('INT', 'PRIMARY KEY');
      await add(...Array.from({ length: 900 }, (_, at) => [at, 1]));
      if (when === 'second') await run();
      scratch.write('wait.mjs', WAITING);
      const flags =
        '--incremental at --parallel 2 --no-snapshot --split-bytes 1000 --transform wait.mjs'.split(' ');
      const copying = runCopy([database.location('s'), database.location('t'), ...flags], scratch);
      while (!scratch.list().includes('waiting')) await setTimeout(10);
      await database.exec('UPDATE s SET at = 2 WHERE id = 0');
      await database.exec('UPDATE s SET at = 3 WHERE id = 899');
      scratch.remove('waiting');
      assertSucceeded(await copying);
      await run();
      assert.deepEqual(await database.query('SELECT id, at FROM t WHERE at > 1 ORDER BY id'), [
        ['0', '2'],
        ['899', '3'],
      ]);
      assert.equal((await ids()).length, 900);
    });
  }

  if (database.family === 'mysql') {
    it('counts or names an impossible greatest date as a read without splits does', async () => {
      await source('DATE', 'PRIMARY KEY');
      await database.exec(
        "SET @modes = @@sql_mode, sql_mode = ''; INSERT INTO s (id, at) VALUES (1, '2024-01-01'), (2, '2024-02-00'); SET sql_mode = @modes",
      );
      await refuses(run({ parallel: 2 }), { code: 'BAD_VALUE', message: /row 2/ });
      assertWarnings(await run({ parallel: 2, in: { invalidDates: 'null' } }), /became NULL \(1 value\)/);
    });
  }

  if (database.family === 'sqlite') {
    it('orders times by their value, however they are spelled', async () => {
      await source('TIMESTAMPTZ');
      await target('TIMESTAMPTZ');
      await database.exec(
        "INSERT INTO t (id, at) VALUES (1, '2024-02-01T18:00:00+09:00'), (2, '2024-02-01 10:00Z')",
      );
      await add(
        [1, "'2024-02-01T09:00:00Z'"],
        [2, "'2024-02-01T10:00:00.000Z'"],
        [3, "'2024-02-01 06:00:00-05'"],
      );
      assertCounts(await run(), 2);
      assert.deepEqual(await ids(), [1, 2, 3]);
    });
  }

  if (database.family === 'postgres') {
    it('refuses a position that nothing can follow', async () => {
      await source('DATETIME');
      await add([1, "'infinity'"]);
      await run();
      await refuses(run(), { message: /"infinity", which no new row can follow/ });
    });
  }
});
