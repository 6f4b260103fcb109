import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { copy } from 'windlass';
import { assertCounts, assertWarnings, refuses, until } from '../../support/assertions.js';
import {
  assertHolds,
  COMMIT,
  csvOf,
  describeEachServer,
  fill,
  GIVEN,
  OLD,
  together,
  untilIdle,
} from '../../support/faults.js';
import { assertFailed, runCopy } from '../../support/processes.js';
import { atAnswer, atAnswerTo, atRequest, cut, strand } from '../../support/proxy.js';
import { times } from '../../support/records.js';

const RETRY = { retryCount: 5, retryInterval: 0 };
const RETRY_FLAGS = ['--mode', 'append', '--retry-count', '5', '--retry-interval', '0'];

/** A try would now outlast the test. */
const NEVER = { retryCount: 1, retryInterval: 3600 };

/** The last statement before the commit, when the load has written its rows and holds all of its locks. */
const LAST = { after: "SELECT 'last'" };
const atLast = atAnswerTo(/'last'/);

describeEachServer('trying again', ({ db, startProxy, scratch }) => {
  let source;
  let proxy;
  beforeEach(async () => {
    source = scratch.write('in.csv', csvOf(GIVEN));
    proxy = await startProxy();
    await fill(db, 't');
  });
  afterEach(() => untilIdle(db));

  it('gives each row, and each reject, once after a cut', async () => {
    void proxy.when(atLast, cut);
    scratch.write('in.csv', csvOf([...GIVEN, 'x,bad']));
    const options = { mode: 'append', rejects: scratch.path('bad.jsonl'), out: LAST, ...RETRY };
    const summary = await copy(source, proxy.location('t'), options);
    assert.deepEqual([summary.read, summary.written, summary.rejected], [3, 2, 1]);
    assertWarnings(summary, /^tried again after: /);
    assert.match(scratch.read('bad.jsonl'), /^.+\n$/);
    await assertHolds(db, 't', [...OLD, ...GIVEN]);
  });

  it("gives each row once after a cut of the source's connection", async () => {
    await fill(db, 's', GIVEN);
    void proxy.when(atAnswer(/new 4/), cut);
    const summary = await copy(proxy.location('s'), db.location('t'), { mode: 'append', ...RETRY });
    assertCounts(summary, 2);
    assertWarnings(summary, /^tried again after: /);
    await assertHolds(db, 't', [...OLD, ...GIVEN]);
  });

  it('gives each row once after a deadlock [long]', async () => {
    await fill(db, 'gate', OLD, 'PRIMARY KEY');
    const take = (id) => `UPDATE gate SET name = 'taken' WHERE id = ${id}`;
    // PostgreSQL gives up on the transaction that looks first, and MySQL on the smaller one.
    if (db.family === 'postgres') await db.exec("SET deadlock_timeout = '1min'");
    await db.exec(
      `BEGIN; INSERT INTO gate VALUES ${times(100, (id) => `(${id + 2}, '')`).join()}; ${take(2)}`,
    );
    const rival = proxy
      .when(atRequest(/^.{0,9}UPDATE.*id = 2/s), () => {})
      .then(() => db.exec(`${take(1)}; COMMIT`));
    const out = { after: `${take(1)}; ${take(2)}` };
    assertWarnings(await copy(source, proxy.location('t'), { mode: 'append', out, ...RETRY }), /deadlock/i);
    await rival;
    await assertHolds(db, 't', [...OLD, ...GIVEN]);
  });

  for (const [title, outage] of [
    ['at once', 0],
    ['when the server can be reached again', 3],
  ]) {
    it(`ends the session that was lost ${title}, and so is not blocked by its locks`, async () => {
      let refused = 0;
      void proxy.when(atLast, (link) => {
        strand(link);
        proxy.onConnection = (next) => refused++ < outage && cut(next);
      });
      await copy(source, proxy.location('t'), { mode: 'truncate', out: LAST, ...RETRY });
      await assertHolds(db, 't', GIVEN);
    });
  }

  it('costs no second connection when all goes well', async () => {
    await copy(source, proxy.location('t'), { mode: 'append', ...RETRY });
    await copy(proxy.location('t'), scratch.path('out.csv'), RETRY);
    assert.equal(proxy.links.length, 2);
  });

  it('stops at retryCount', async () => {
    proxy.onConnection = cut;
    await refuses(copy(source, proxy.location('t'), { mode: 'append', ...RETRY }), { code: 'CONNECTION' });
    assert.equal(proxy.links.length, 6);
  });

  it('never follows a lost answer to COMMIT, which exits with 3', async () => {
    void proxy.when(atAnswerTo(COMMIT), cut);
    assertFailed(
      await runCopy([source, proxy.location('t'), ...RETRY_FLAGS], scratch),
      3,
      /outcome is unknown/,
    );
    await assertHolds(db, 't', [...OLD, ...GIVEN]);
  });

  it('does not follow a data error or a wrong password', async () => {
    await fill(db, 'keyed', GIVEN, 'PRIMARY KEY');
    const out = { connectRetryCount: 1, connectRetryInterval: 3600 };
    const cases = {
      'a constraint': [source, db.location('keyed'), 'CONSTRAINT'],
      'a bad value': [scratch.write('bad.csv', csvOf(['x,bad'])), db.location('t'), 'BAD_VALUE'],
      'a wrong password': [source, proxy.location('t', { password: 'wrong' }), 'CONNECTION'],
    };
    await together(cases, ([from, to, code]) =>
      refuses(copy(from, to, { mode: 'append', out, ...NEVER }), { code }),
    );
  });

  it('does not follow input that cannot be read again, or output that cannot be taken back [long]', async () => {
    const cases = {
      'standard input': (through) => ['-', through.location('t'), ...RETRY_FLAGS],
      'standard output': (through) => [through.location('t'), '-', ...RETRY_FLAGS.slice(2)],
      'rejects on standard output': (through) => [
        source,
        through.location('t'),
        '--rejects',
        '-',
        ...RETRY_FLAGS,
      ],
    };
    await together(cases, async (args) => {
      const through = await startProxy();
      void through.when(({ text }) => /old 1|new 3/.test(text), cut);
      assertFailed(await runCopy(args(through), scratch, { input: csvOf(GIVEN) }), 1, /127\.0\.0\.1/);
    });
    await assertHolds(db, 't', OLD);
  });

  it('connects once the server listens', async () => {
    proxy.stopListening();
    const out = { connectRetryCount: 1000, connectRetryInterval: 0.02 };
    await refuses(copy(source, proxy.location('t'), { mode: 'append' }), { message: /ECONNREFUSED/ });
    const copied = copy(source, proxy.location('t'), { mode: 'append', out });
    await sleep(300);
    await proxy.listen();
    assertWarnings(await copied, /^tried again after: cannot connect.*ECONNREFUSED/);
    await assertHolds(db, 't', [...OLD, ...GIVEN]);
  });

  it('can be cancelled between tries', async () => {
    const cases = {
      transfer: NEVER,
      connection: { out: { connectRetryCount: 1, connectRetryInterval: 3600 } },
    };
    await together(cases, async (options) => {
      const through = await startProxy();
      through.onConnection = cut;
      const controller = new AbortController();
      const copied = copy(source, through.location('t'), { ...options, signal: controller.signal });
      await until(() => through.links.length > 0, 'it has tried');
      await sleep(100);
      controller.abort();
      await refuses(copied, { code: 'ABORTED' });
    });
  });
});
