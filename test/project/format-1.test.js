import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { copy } from 'windlass';
import { useMysql } from '../support/mysql.js';
import { usePostgres } from '../support/postgres.js';
import { assertSucceeded, run, WINDLASS } from '../support/processes.js';
import { ROOT } from '../support/project.js';
import { readAll } from '../support/records.js';
import { useScratch } from '../support/scratch.js';
import { describeWith } from '../support/servers.js';
import { useSite } from '../windgate/site.js';

// Release 0.1.0 wrote or ran each of these samples, and the .sql files are dumps of tables that it created. Never
// make one anew to fix a test. test/engine/splits/stored-state.test.js has that release's resume state.

const SAMPLES = join(ROOT, 'test/fixtures/format-1');
const sample = (name) => readFileSync(join(SAMPLES, name), 'utf8');
const model = JSON.parse(sample('model.json'));

describe('data that is stored in format 1', () => {
  const scratch = useScratch();
  const table = (name) => `sqlite:${scratch.path('shop.db')}#${name}`;
  beforeEach(() => cpSync(SAMPLES, scratch.folder, { recursive: true }));

  /** JSON Lines shows both the values and their types. */
  async function assertWhole(source, options) {
    await copy(source, scratch.path('out.jsonl'), options);
    assert.equal(scratch.read('out.jsonl'), sample('every.jsonl'));
  }

  async function assertTableWorks(location) {
    await assertWhole(location);
    await copy(scratch.path('every.csv'), location, { mode: 'merge' });
    await assertWhole(location);
    assertSucceeded(await run([...WINDLASS, 'verify', 'every.parquet', location], scratch));
  }

  it('opens CSV', () => assertWhole(scratch.path('every.csv'), { model }));

  it('opens JSON Lines', () => assertWhole(scratch.path('every.jsonl'), { model }));

  it('opens Parquet', () => assertWhole(scratch.path('every.parquet')));

  it('reads, merges and verifies a SQLite table [long]', () => assertTableWorks(table('every')));

  for (const [name, use] of Object.entries({ postgres: usePostgres, mariadb: useMysql, mysql: useMysql })) {
    describeWith(name, `on ${name}`, (server) => {
      const db = use(server);

      it('reads, merges and verifies a table [long]', async () => {
        await db.exec(sample(`every.${name}.sql`));
        await assertTableWorks(db.location('every'));
      });
    });
  }

  it('opens rejects', async () => {
    const [{ source, column, code, text }] = await readAll(scratch.path('rejects.jsonl'));
    assert.deepEqual([source, column, code, text], ['prices.csv', 'price', 'BAD_VALUE', '4,soon']);
  });

  it('runs a job file [long]', async () => {
    assertSucceeded(
      await run([...WINDLASS, 'run', 'job.yaml', '-A', 'name=prices', '-A', 'day=2024-02-29'], scratch),
    );
    assert.deepEqual(
      (await readAll(table('prices'))).map(({ price }) => price),
      ['9.99', '11.99', '100.00'],
    );
    assert.match(scratch.read('report.csv'), /^id;number;day\n1;-2147483648;2024-02-29\n/);
    assert.equal(scratch.read('bad.jsonl').replace(`${scratch.folder}/`, ''), sample('rejects.jsonl'));
  });

  describe("in WindGate's place", () => {
    const site = useSite();

    it('lists and ends a session [long]', async () => {
      for (const name of ['e1', '.e1.windlass'])
        site.write(site.sessionPath(name), sample(`sessions/${name}`));
      assert.match((await site.windlass('sessions', 'main')).stdout, /^e1\topen\t\S+\tb1\tf1\n$/);
      assertSucceeded(await site.process('', { kind: 'end' }));
      assert.deepEqual(site.sessionFiles(), []);
    });
  });
});
