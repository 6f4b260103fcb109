import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { copy, read, write } from 'windlass';
import { assertWarnings, refuses, until } from '../../support/assertions.js';
import {
  assertHolds,
  COMMIT,
  csvOf,
  describeEachServer,
  fill,
  GIVEN,
  inTurn,
  OLD,
  sessionsRunning,
  sleepSql,
  together,
  untilIdle,
} from '../../support/faults.js';
import { atAnswer, atRequest, atStep, blackOut, quiet } from '../../support/proxy.js';
import { modelOf, times } from '../../support/records.js';

const TIMEOUT = 1;
const LONGER = 2.5;

/** Enough rows of this length to fill every buffer between the server and a reader. */
const WIDE = 'x'.repeat(10_000);
const WIDE_ROWS = 2000;
const WIDE_QUERY = `SELECT id, repeat('x', ${WIDE.length}) AS name FROM numbers`;

function slowTrigger(db) {
  const trigger = 'CREATE TRIGGER slow BEFORE INSERT ON triggered FOR EACH ROW';
  const pause = sleepSql(db, `CASE NEW.id WHEN 1 THEN ${LONGER} ELSE 0 END`);
  if (db.family === 'mysql') return `${trigger} DO ${pause}`;
  return `CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM ${pause}; RETURN NEW; END';
    ${trigger} EXECUTE FUNCTION slow()`;
}

describeEachServer('silence', ({ db, startProxy, scratch }) => {
  let source;
  beforeEach(async () => {
    source = scratch.write('in.csv', csvOf(GIVEN));
    await fill(
      db,
      'numbers',
      times(WIDE_ROWS, (id) => `${id},`),
    );
  });

  const load = (proxy, table, { timeout, ...options }, tls) =>
    copy(source, proxy.location(table, { tls }), { mode: 'truncate', out: { timeout }, ...options });
  const overTls = (proxy, table, options) => load(proxy, table, options, true);
  const moveMany = (from, to, options) => copy(from, to, { mode: 'truncate', query: WIDE_QUERY, ...options });
  const loadMany = (proxy, table, { timeout, signal }) =>
    moveMany(db.location(), proxy.location(table), { out: { timeout }, signal });
  const unload =
    (batchGetUnit) =>
    (proxy, table, { timeout, signal }) =>
      moveMany(proxy.location(), db.location(table), { in: { timeout, batchGetUnit }, signal });

  const STAGES = {
    'at the first word': [atStep(0), load],
    'while logging in': [atStep(2), load],
    'in the handshake of TLS': [atStep(2), overTls],
    'over TLS': [atStep(16), overTls],
    'while reading': [atAnswer(/x{100}/), unload()],
    'while reading by cursor': [atAnswer(/x{100}/), unload(10)],
    'while loading a few rows': [atRequest(/new 3/), load],
    'while loading many rows': [atRequest(/x{100}/), loadMany],
    'while committing': [atRequest(COMMIT), load, 'COMMIT_UNKNOWN'],
  };

  async function failEach(stages, fail) {
    const proxies = [];
    await inTurn(stages, (_, table) => fill(db, table));
    await together(stages, async (stage, table) => {
      const proxy = await startProxy();
      proxies.push(proxy);
      await fail(stage, proxy, table);
    });
    for (const proxy of proxies) await proxy.drain();
    await untilIdle(db);
    await inTurn(stages, (_, table) => assertHolds(db, table, OLD));
  }

  for (const [title, fault] of [
    ['of one connection', quiet],
    ['of new connections too', blackOut],
  ]) {
    it(`${title} fails the transfer at any stage, and changes nothing [long]`, () =>
      failEach(STAGES, async ([trigger, run, code = 'CONNECTION'], proxy, table) => {
        void proxy.when(trigger, fault);
        await refuses(run(proxy, table, { timeout: TIMEOUT }), { code, message: /silent|timeout|ETIMEDOUT/ });
      }));
  }

  it('with no limit can be cancelled at any stage before the commit [long]', () => {
    const { 'while committing': _, ...stages } = STAGES;
    return failEach(stages, async ([trigger, run], proxy, table) => {
      const controller = new AbortController();
      void proxy.when(trigger, quiet).then(() => controller.abort());
      await refuses(run(proxy, table, { timeout: 0, signal: controller.signal }), { code: 'ABORTED' });
    });
  });

  it('is followed by a retry, which the silent session does not block [long]', async () => {
    await fill(db, 't');
    const proxy = await startProxy();
    void proxy.when(atRequest(/new 3/), quiet);
    assertWarnings(
      await load(proxy, 't', { timeout: TIMEOUT, retryCount: 1, retryInterval: 0 }),
      /^tried again after: /,
    );
    await assertHolds(db, 't', GIVEN);
    await untilIdle(db);
  });

  it('is borne while the server, the source or the consumer is merely slow [long]', async () => {
    const timeout = TIMEOUT;
    const pause = () => sleep(1000 * LONGER);
    async function* slowRecords() {
      for (let id = 1; id <= 500; id++) {
        if (id === 400) await pause();
        yield { id, name: WIDE };
      }
    }
    const consume = (options) => async () => {
      let count = 0;
      for await (const _ of read(db.location(), { query: WIDE_QUERY, timeout, ...options })) {
        if (++count === 1) await pause();
      }
      assert.equal(count, WIDE_ROWS);
    };
    const query = `SELECT id FROM numbers WHERE id = 1 AND concat(${sleepSql(db, LONGER)}) IS NOT NULL`;
    const model = modelOf({ id: 'INT', name: 'TEXT' });
    const cases = {
      'a slow query': () => copy(db.location(), scratch.path('out.csv'), { query, in: { timeout } }),
      'a slow statement': () =>
        copy(source, db.location('t'), {
          mode: 'append',
          out: { timeout, after: `SELECT ${sleepSql(db, LONGER)}` },
        }),
      'a slow trigger': () => moveMany(db.location(), db.location('triggered'), { out: { timeout } }),
      'a lock': () => copy(source, db.location('locked'), { mode: 'truncate', out: { timeout } }),
      "the lock's holder": () => pause().then(() => db.exec('COMMIT')),
      'a slow source': () =>
        pipeline(Readable.from(slowRecords()), write(db.location('fed'), { model, timeout })),
      'a slow consumer': consume({}),
      'a slow consumer of a cursor': consume({ batchGetUnit: 10 }),
    };
    await fill(db, 't');
    await fill(db, 'locked');
    await fill(db, 'triggered');
    await db.exec(slowTrigger(db));
    await db.exec("BEGIN; UPDATE locked SET name = 'held'");
    await together(cases, (run) => run());
    assert.equal(scratch.read('out.csv'), 'id\n1\n');
    await assertHolds(db, 'locked', GIVEN);
    assert.deepEqual(await db.query('SELECT count(*) FROM fed'), [['500']]);
  });

  it('of this process, as when a SQLite source blocks it, is not held against either side [long]', async () => {
    await fill(db, 't');
    const proxy = await startProxy();
    const block = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500 * TIMEOUT);
    void proxy.when(atRequest(/new 3/), block);
    await load(proxy, 't', { timeout: TIMEOUT });
    await assertHolds(db, 't', GIVEN);
  });

  it('can be cancelled while it waits for a lock, which leaves no session', async () => {
    await fill(db, 't');
    await db.exec("BEGIN; UPDATE t SET name = 'held'");
    try {
      const controller = new AbortController();
      const out = { before: "UPDATE t SET name = 'waits'" };
      const copied = copy(source, db.location('t'), { mode: 'append', out, signal: controller.signal });
      const waiting = async () => (await sessionsRunning(db, '%waits%')).length;
      await until(waiting, 'it waits for the lock');
      controller.abort();
      await refuses(copied, { code: 'ABORTED' });
      await until(async () => (await waiting()) === 0 && db.isIdle(), 'its session has gone');
    } finally {
      await db.exec('ROLLBACK');
    }
    await assertHolds(db, 't', OLD);
  });
});
