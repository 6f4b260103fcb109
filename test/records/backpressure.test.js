import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { decode, encode, read, write } from 'windlass';
import { assertCounts, until } from '../support/assertions.js';
import { usePostgres } from '../support/postgres.js';
import { describeWith } from '../support/servers.js';

const CELL = 'x'.repeat(999);

/** Half of these rows are more than all the buffers on the way can hold, the kernel's included. */
const ROWS = 50_000;

function counted(row) {
  const source = { taken: 0 };
  source.stream = Readable.from(Array(ROWS).keys()).map(() => {
    source.taken++;
    return row;
  });
  return source;
}

/** Waits for a count to stop growing. A slow machine can only make it stop sooner. */
async function assertStopsEarly(count) {
  let last;
  do {
    last = await count();
    await sleep(100);
  } while ((await count()) !== last);
  assert.ok(last < ROWS / 2, `it took ${last} rows`);
}

describe('Backpressure', () => {
  for (const [name, create, row] of [
    ['decode', () => decode('csv', { header: false }), Buffer.from(`${CELL}\n`)],
    ['encode', () => encode('csv'), { v: CELL }],
  ]) {
    it(`${name}() stops taking input that nobody reads [long]`, async () => {
      const source = counted(row);
      const transform = source.stream.pipe(create());
      try {
        await once(transform, 'readable');
        await assertStopsEarly(() => source.taken);
      } finally {
        transform.destroy();
      }
    });
  }

  describeWith('postgres', 'with PostgreSQL', (server) => {
    const db = usePostgres(server);

    it('read() holds the server back', async () => {
      const query = `SELECT repeat('x', 999) AS v FROM generate_series(1, ${ROWS})`;
      const reader = read(db.url, { query });
      try {
        await once(reader, 'readable');
        await assertStopsEarly(async () => {
          const [[sent] = [ROWS]] = await db.query(
            'SELECT tuples_processed FROM pg_stat_progress_copy WHERE datname = current_database()',
          );
          return Number(sent);
        });
      } finally {
        reader.destroy();
      }
    });

    it('write() waits for the server, and then goes on [long]', async () => {
      await db.exec(`CREATE TABLE t (v text); SELECT pg_advisory_lock(1);
        CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql
          AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
        CREATE TRIGGER pause BEFORE INSERT ON t EXECUTE FUNCTION pause()`);
      const source = counted({ v: CELL });
      const writer = write(db.location('t'));
      const writing = pipeline(source.stream, writer);
      try {
        const waiting = () => db.query("SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted");
        await until(async () => (await waiting()).length > 0, 'the load waits for the lock');
        await assertStopsEarly(() => source.taken);
      } finally {
        await db.exec('SELECT pg_advisory_unlock(1)');
        await writing;
      }
      assertCounts(await writer.result, ROWS);
    });
  });
});
