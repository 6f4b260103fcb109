import assert from 'node:assert/strict';
import { copy } from 'windlass';
import {
  assertHolds,
  contents,
  csvOf,
  describeEachServer,
  fill,
  GIVEN,
  labelled,
  OLD,
  sessionsRunning,
  untilIdle,
} from '../../support/faults.js';
import { assertFailed, runCopy } from '../../support/processes.js';
import { atStep, cut, reset } from '../../support/proxy.js';
import { numberedCsv } from '../../support/records.js';

const LOADS = {
  create: { mode: 'truncate', before: undefined, given: GIVEN, after: GIVEN },
  truncate: { mode: 'truncate', before: OLD, given: GIVEN, after: GIVEN },
  append: { mode: 'append', before: OLD, given: GIVEN, after: [...OLD, ...GIVEN] },
  merge: {
    mode: 'merge',
    before: OLD,
    given: ['2,new 2', '3,new 3'],
    after: ['1,old 1', '2,new 2', '3,new 3'],
  },
};

describeEachServer('a connection that is cut', ({ db, startProxy, scratch }) => {
  /** Cuts each step in turn, until a run has fewer steps. Returns the outcomes that `check` was given. */
  async function sweep({ prepare, run, check, fault = cut }) {
    const proxy = await startProxy();
    const outcomes = [];
    for (let step = 0; !proxy.isArmed; step++) {
      await labelled(`step ${step}`, async () => {
        await prepare();
        void proxy.when(atStep(step), fault);
        const outcome = await run(proxy).then(
          () => 'done',
          (error) =>
            ['CONNECTION', 'COMMIT_UNKNOWN'].includes(error.code) ? error.code : Promise.reject(error),
        );
        outcomes.push(outcome);
        await proxy.drain();
        await untilIdle(db);
        await check(outcome);
      });
    }
    return outcomes;
  }

  for (const [title, { mode, before, given, after }] of Object.entries(LOADS)) {
    it(`at any step of ${title} leaves the old rows or the new [long]`, async () => {
      const source = scratch.write('in.csv', csvOf(given));
      const load = (target) => copy(source, target, { mode, rejects: scratch.path('rejects.jsonl') });
      const unknown = [];
      await sweep({
        prepare: () => (before ? fill(db, 't', before, 'PRIMARY KEY') : db.exec('DROP TABLE IF EXISTS t')),
        run: (proxy) => load(proxy.location('t')),
        async check(outcome) {
          const rows = await contents(db, 't');
          if (outcome === 'COMMIT_UNKNOWN') unknown.push(rows);
          else assert.deepEqual(rows, outcome === 'done' ? after : before);
          if (scratch.list().includes('rejects.jsonl')) assert.equal(scratch.read('rejects.jsonl'), '');
          if (String(rows) === String(before)) await load(db.location('t'));
          await assertHolds(db, 't', after);
          assert.deepEqual(await db.tables(), ['t']);
          assert.deepEqual(scratch.list(), ['in.csv', 'rejects.jsonl']);
        },
      });
      // Only the commit and its answer are in doubt.
      assert.deepEqual(unknown, [before, after]);
    });
  }

  for (const [title, options, tls, fault] of [
    ['a read', {}, false, cut],
    ['a read by cursor, over TLS,', { batchGetUnit: 1 }, true, reset],
  ]) {
    it(`at any step of ${title} leaves the old file or the new [long]`, async () => {
      await fill(db, 't', GIVEN);
      const unload = (source) => copy(source, scratch.path('out.csv'), { in: options });
      const outcomes = await sweep({
        fault,
        prepare: () => scratch.write('out.csv', csvOf(OLD)),
        run: (proxy) => unload(proxy.location('t', { tls })),
        async check(outcome) {
          assert.equal(scratch.read('out.csv'), csvOf(outcome === 'done' ? GIVEN : OLD));
          assert.deepEqual(scratch.list(), ['out.csv']);
          await unload(db.location('t'));
          assert.equal(scratch.read('out.csv'), csvOf(GIVEN));
        },
      });
      assert.deepEqual([...new Set(outcomes)], ['CONNECTION', 'done']);
    });
  }

  it("by the source's server, after 1,000 of 500,000 rows, fails the process", async () => {
    await fill(db, 't');
    await copy(scratch.write('in.csv', numberedCsv(1000)), db.location('n'));
    const proxy = await startProxy();
    let received = 0;
    const afterRows = ({ fromClient, text }) => !fromClient && (received += text.length) > 1000 * 200;
    void proxy.when(afterRows, async () => {
      const [id] = await sessionsRunning(db, '%repeat%');
      await db.exec(db.family === 'mysql' ? `KILL ${id}` : `SELECT pg_terminate_backend(${id})`);
    });
    const query = `SELECT a.id, repeat('x', 200) AS name FROM n a, n b WHERE b.id <= 500`;
    const args = [proxy.location(), db.location('t'), '--mode', 'truncate', '--query', query];
    assertFailed(await runCopy(args, scratch), 1, /connection|ECONNRESET/i);
    await assertHolds(db, 't', OLD);
    await untilIdle(db);
  });
});
