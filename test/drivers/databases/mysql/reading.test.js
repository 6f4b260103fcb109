import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { copy, read } from 'windlass';
import { refuses } from '../../../support/assertions.js';
import { describeEachMysql } from '../../../support/databases.js';
import { readAll } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';

describeEachMysql('reading', (db) => {
  const scratch = useScratch();

  it('gives conditions the zone option, and keeps instants exact in both directions', async () => {
    await db.exec('CREATE TABLE t (at TIMESTAMP(3) NULL)');
    const [zone, at] = ['Asia/Kolkata', '2024-02-29T20:30:00.5Z'];
    await copy(scratch.write('in.csv', `at\n${at}\n`), db.location('t'), { out: { zone } });
    assert.deepEqual(await readAll(db.location('t'), { where: "at = '2024-02-29 20:30:00.5'" }), [{ at }]);
    assert.deepEqual(await readAll(db.location('t'), { zone, where: "at = '2024-03-01 02:00:00.5'" }), [
      { at },
    ]);
  });

  describe('a query', () => {
    beforeEach(() =>
      db.exec(`CREATE TABLE t (id INT PRIMARY KEY, f FLOAT, b BIT(9), yes BIT(1), at TIMESTAMP(3) NULL);
        INSERT INTO t VALUES (1, 1234567.5, 257, 1, '2024-03-10 07:30:00.5'), (2, 0.1, 49, 0, NULL), (3, NULL, NULL, NULL, NULL)`),
    );

    // prettier-ignore
    for (const [query, expected] of [
      ['SELECT * FROM t ORDER BY id DESC', '3,,,, 2,0.1,000110001,false, 1,1234567.5,100000001,true,2024-03-10T07:30:00.5Z'],
      ['SELECT f FROM t ORDER BY id DESC LIMIT 1, 2', '0.1 1234567.5'],
      ['SELECT f FROM t ORDER BY id LIMIT 1 -- the first', '1234567.5'],
      ['SELECT f FROM t WHERE id < 3 ORDER BY id DESC -- no limit 1', '0.1 1234567.5'],
      ["SELECT f, 'limit' FROM (SELECT * FROM t ORDER BY id LIMIT 2) AS u ORDER BY id DESC", '0.1,limit 1234567.5,limit'],
      ['WITH u AS (SELECT f FROM t WHERE id < 3) SELECT f FROM u UNION SELECT f FROM u ORDER BY f', '0.1 1234567.5'],
      ['SELECT max(f), min(at) FROM t', '1234567.5,2024-03-10T07:30:00.5Z'],
      ['SELECT DISTINCT b, yes FROM t WHERE id < 3 ORDER BY b', '000110001,false 100000001,true'],
      ['SELECT b FROM t WHERE id = 1 UNION ALL SELECT b FROM t WHERE id = 2', '100000001 000110001'],
      ['SELECT max(b), min(yes) FROM t', '100000001,false'],
      ['SELECT coalesce(b, b) AS v, (SELECT b FROM t WHERE id = 1) AS w FROM t WHERE id = 2', '000110001,100000001'],
      ["SELECT NULL, '?', 1 / 4, sum(id), ~0, x'00ff', 1e0 / 3 FROM t", ',?,0.2500,6,18446744073709551615,\\x00ff,0.3333333333333333'],
    ]) {
      it(`is exact and in order: ${query}`, async () => {
        await copy(db.location(), scratch.path('out.csv'), { query, out: { header: false } });
        assert.equal(scratch.read('out.csv'), `${expected.replaceAll(' ', '\n')}\n`);
      });
    }

    it('cannot write', async () => {
      await refuses(readAll(db.location(), { query: 'DELETE FROM t' }), { message: /no rows|READ ONLY/ });
      await refuses(readAll(db.location(), { query: 'SELECT 1; DELETE FROM t' }), { code: 'DATABASE' });
      assert.deepEqual(await db.query('SELECT count(*) FROM t'), [['3']]);
    });

    it('fails if the server does after some rows', async () => {
      const query = 'SELECT (SELECT id FROM t AS u WHERE u.id <= t.id) AS v FROM t';
      await refuses(readAll(db.location(), { query }), { code: 'DATABASE', message: /more than 1 row/ });
    });

    it("sees only committed rows, whatever the server's isolation level", async () => {
      await db.setGlobals({
        [db.isMariaDb ? 'tx_isolation' : 'transaction_isolation']: "'READ-UNCOMMITTED'",
      });
      await db.exec('BEGIN; DELETE FROM t');
      const records = await readAll(db.location('t')).finally(() => db.exec('ROLLBACK'));
      assert.equal(records.length, 3);
    });
  });

  it("outlasts the server's limits on a statement and on an idle transaction", async () => {
    await db.exec('CREATE TABLE t (id INT); INSERT INTO t VALUES (1), (2), (3)');
    const limits = db.isMariaDb
      ? {
          max_statement_time: 0.5,
          idle_transaction_timeout: 1,
          idle_readonly_transaction_timeout: 1,
          idle_write_transaction_timeout: 1,
        }
      : { max_execution_time: 500 };
    await db.setGlobals({ ...limits, max_join_size: 1 });
    const query = `SELECT ${Object.keys(limits)
      .map((name) => `@@${name}`)
      .join(' + ')} = 0 AS lifted FROM t, t AS u`;
    const records = await readAll(db.location(), { query });
    assert.deepEqual(
      records.map(({ lifted }) => Number(lifted)),
      Array(9).fill(1),
    );
  });

  it('gives a long value of a query whole, or fails', async () => {
    await db.exec("CREATE TABLE t (v TEXT); INSERT INTO t VALUES (repeat('a', 900)), (repeat('a', 900))");
    await db.setGlobals({ group_concat_max_len: 1024, max_allowed_packet: 16_384 });
    const [{ v }] = await readAll(db.location(), { query: 'SELECT group_concat(v) AS v FROM t' });
    assert.equal(v.length, 1801);
    await refuses(readAll(db.location(), { query: 'SELECT repeat(v, 20) AS v FROM t' }), {
      code: 'DATABASE',
      message: /max_allowed_packet/,
    });
  });

  it("[long] holds the server back for a consumer that outwaits the server's and its own time limits", async () => {
    await db.exec(
      `CREATE TABLE t (id INT); INSERT INTO t VALUES ${Array.from({ length: 200 }, () => '(1)').join()}`,
    );
    await db.setGlobals({ net_write_timeout: 1 });
    const query = "SELECT repeat('x', 1000) AS v FROM t, t AS u";
    let count = 0;
    for await (const _record of read(db.location(), { query, timeout: 1, batchGetUnit: 500 })) {
      if (count++ > 0) continue;
      await sleep(2500);
      assert.ok(
        (await db.query('SHOW FULL PROCESSLIST')).some((row) => row.includes(query)),
        'the query is still running',
      );
    }
    assert.equal(count, 40_000);
  });
});
