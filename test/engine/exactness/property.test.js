import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { copy } from 'windlass';
import { holdsFor } from '../../support/arbitraries.js';
import { READ_METHODS, WRITE_METHODS } from '../../support/databases.js';
import { useMysql } from '../../support/mysql.js';
import { usePostgres } from '../../support/postgres.js';
import { useScratch } from '../../support/scratch.js';
import { describeWith } from '../../support/servers.js';
import { useSqlite } from '../../support/sqlite.js';
import { clientRows } from './clients.js';
import { KINDS, literal } from './kinds.js';

const DATABASES = ['sqlite', 'postgres', 'pgbouncer', 'mariadb', 'mysql'];
const NAMES = [
  'a',
  'Mixed Case',
  'select',
  'say "hi"',
  "it's",
  'back`tick',
  'a\\b',
  '名前',
  '1st',
  'a.b',
  '?',
  '$1',
  '%s',
  ':x',
];
const KEY = { name: 'id', kind: 'number' };
const MOST_ROWS = 5;

/** The ids of the rows that an existing target has. The source's count from 1. */
const OLD_IDS = [2, 9];

const cellsOf = (type) =>
  fc.array(fc.constantFrom(...type.values, null), { minLength: MOST_ROWS, maxLength: MOST_ROWS });

const column = fc.constantFrom('number', 'text', ...Object.keys(KINDS)).chain((kind) => {
  const type = fc.constantFrom(...KINDS[kind].types);
  return fc.tuple(type, type, fc.boolean()).chain(([from, other, isSame]) => {
    const to = isSame ? from : other;
    return fc.record({
      name: fc.constantFrom(...NAMES),
      kind: fc.constant(kind),
      source: fc.record({ type: fc.constant(from), cells: cellsOf(from) }),
      target: fc.record({ type: fc.constant(to), cells: cellsOf(to) }),
    });
  });
});

const transfer = fc.record({
  columns: fc.uniqueArray(column, { minLength: 1, maxLength: 4, selector: ({ name }) => name }),
  rows: fc.integer({ min: 1, max: MOST_ROWS }),
  source: fc.constantFrom(...DATABASES),
  target: fc.constantFrom(...DATABASES),
  file: fc.constantFrom(undefined, undefined, undefined, 'csv', 'jsonl', 'parquet'),
  mode: fc.constantFrom(undefined, 'append', 'truncate', 'merge', 'delete'),
  reading: fc.constantFrom(...Object.values(READ_METHODS)),
  writing: fc.constantFrom(...Object.values(WRITE_METHODS)),
});

/** The rows that a mode leaves. The first cell of a row is its key. */
function expectedRows(mode, old, given) {
  const others = old.filter(([id]) => !given.some(([givenId]) => givenId === id));
  return { append: [...old, ...given], merge: [...others, ...given], delete: others }[mode] ?? given;
}

async function createTable({ db }, side, columns, ids, key) {
  const declarations = columns.map((it) => `${db.quote(it.name)} ${it[side].type[db.family]}`);
  const rows = ids.map(
    (id, row) => `(${[id, ...columns.map((it) => literal(db.family, it.kind, it[side].cells[row]))].join()})`,
  );
  await db.exec(
    `CREATE TABLE ${side} (id integer ${key}, ${declarations.join()}); INSERT INTO ${side} VALUES ${rows.join()}`,
  );
}

async function rowsOf(database, table, columns) {
  if (!(await database.db.tables()).includes(table)) return undefined;
  const all = [KEY, ...columns];
  const rows = await clientRows(database, table, all);
  return rows.map((row) => row.map((text, index) => text && KINDS[all[index].kind].plain(text)));
}

const sorted = (rows) => rows?.map((row) => JSON.stringify(row)).toSorted();

describeWith(
  DATABASES.slice(1),
  'a transfer that is drawn at random',
  (postgres, pgbouncer, mariadb, mysql) => {
    const scratch = useScratch();
    const databases = {
      sqlite: { db: useSqlite() },
      postgres: { db: usePostgres(postgres), server: postgres },
      pgbouncer: { db: usePostgres(pgbouncer), server: pgbouncer },
      mariadb: { db: useMysql(mariadb), server: mariadb },
      mysql: { db: useMysql(mysql), server: mysql },
    };

    async function run({ file, mode, reading, writing }, from, to) {
      const options = { mode, key: mode === 'merge' || mode === 'delete' ? ['id'] : undefined, out: writing };
      if (!file) return copy(from, to, { ...options, in: reading });
      const path = scratch.path(`rows.${file}`);
      await copy(from, path, { in: reading });
      return copy(path, to, options);
    }

    /** Resolves to whether the transfer was done. */
    async function check(drawn) {
      const { columns, mode } = drawn;
      // Text files have no types, so a table that is created from one need not have the source's.
      const exists = mode !== undefined || drawn.file === 'csv' || drawn.file === 'jsonl';
      const [source, target] = [databases[drawn.source], databases[drawn.target]];
      await source.db.exec('DROP TABLE IF EXISTS source');
      await target.db.exec('DROP TABLE IF EXISTS target');
      await createTable(
        source,
        'source',
        columns,
        Array.from({ length: drawn.rows }, (_, row) => row + 1),
        '',
      );
      if (exists)
        await createTable(target, 'target', columns, OLD_IDS, mode === 'append' ? '' : 'PRIMARY KEY');
      if (exists && !mode) await target.db.exec('DELETE FROM target');
      const [given, old] = await Promise.all([
        rowsOf(source, 'source', columns),
        rowsOf(target, 'target', columns),
      ]);

      const refusal = await run(drawn, source.db.location('source'), target.db.location('target')).then(
        () => undefined,
        (error) => error,
      );
      const expected = refusal ? old : expectedRows(mode, old ?? [], given);
      assert.deepEqual(sorted(await rowsOf(target, 'target', columns)), sorted(expected));
      if (refusal) {
        // A value is refused only where the target's column may be too narrow for it.
        const isSameTable =
          exists &&
          source.db.family === target.db.family &&
          columns.every((it) => it.source.type === it.target.type);
        if (refusal.code !== 'BAD_VALUE' || isSameTable) throw refusal;
      }
      return !refusal;
    }

    for (const [title, runs] of [
      ['', 20],
      [' in many more draws [long]', 120],
    ]) {
      it(`is refused and changes nothing, or is exact for the server's own client${title}`, async function () {
        this.timeout(0);
        const outcomes = [];
        await holdsFor([transfer], runs, async (drawn) => void outcomes.push(await check(drawn)));
        assert.ok(outcomes.filter(Boolean).length > outcomes.length / 2, 'most transfers were refused');
      });
    }
  },
);
