import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { assertWarnings, refuses } from '../../../support/assertions.js';
import { describeQuickOn } from '../../../support/databases.js';
import { useScratch } from '../../../support/scratch.js';

const IGNORING_CASE = {
  sqlite: 'VARCHAR(9) COLLATE NOCASE',
  postgres: 'varchar(9) COLLATE ignoring_case',
  mysql: 'varchar(9) CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci',
  sqlserver: 'nvarchar(9) COLLATE Latin1_General_CI_AS',
};

describeQuickOn(['SQLite', 'PgBouncer', 'MySQL'], 'merging on a key that ignores case', (db) => {
  if (!(db.family in IGNORING_CASE)) return;
  const scratch = useScratch();
  const rows = async () => (await db.query('SELECT * FROM t ORDER BY n')).join(' ');

  beforeEach(async () => {
    if (db.family === 'postgres')
      await db.exec(
        "CREATE COLLATION ignoring_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
      );
    await db.exec(
      `CREATE TABLE t (code ${IGNORING_CASE[db.family]} PRIMARY KEY, n INTEGER); INSERT INTO t VALUES ('ab', 1)`,
    );
  });

  const accounts = db.account
    ? {
        'with a staging table': async () => db.superuser('t'),
        'without one': async () => (await db.account(['SELECT', 'INSERT', 'UPDATE'])).location('t'),
      }
    : { 'with a staging table': async () => db.location('t') };

  for (const [title, locate] of Object.entries(accounts)) {
    describe(title, () => {
      const merge = async (csv, options) =>
        copy(scratch.write('in.csv', csv), await locate(), { mode: 'merge', ...options });

      it("gives a matched row the source's spelling", async () => {
        assertWarnings(await merge('code,n\nAB,2\ncd,3\nAB,2\n'), /same key.*1 row/);
        assert.equal(await rows(), 'AB,2 cd,3');
        await merge('code\nCd\n');
        assert.equal(await rows(), 'AB,2 Cd,3');
      });

      it('refuses or rejects a key that collides with another of the source', async () => {
        const csv = 'code,n\ncd,2\nCD,3\nab,4\nAb,5\n';
        await refuses(merge(csv), { code: 'CONSTRAINT', line: 3, column: 'code', message: /collation/ });
        assert.equal(await rows(), 'ab,1');
        const summary = await merge(csv, { rejects: scratch.path('rejects.jsonl') });
        assertWarnings(summary);
        assert.deepEqual([await rows(), summary.rejected], ['cd,2 ab,4', 2]);
      });

      it('refuses such keys when they are far apart', async () => {
        const between = Array.from({ length: 1000 }, (_, n) => `k${n},0\n`).join('');
        await refuses(merge(`code,n\ncd,2\n${between}CD,3\n`), { code: 'CONSTRAINT', message: /collation/ });
        assert.equal(await rows(), 'ab,1');
      });
    });
  }
});
