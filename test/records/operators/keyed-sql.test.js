import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { check, coGroup, copy, groupSort, masterJoin, read, summarize } from 'windlass';
import { describeEachDatabase } from '../../support/databases.js';
import { usePostgres } from '../../support/postgres.js';
import { modelOf, writeAll } from '../../support/records.js';
import { describeWith } from '../../support/servers.js';
import { useScratch } from '../../support/scratch.js';
import { piped } from './keyed-support.js';

const RUNS = { numRuns: 5 };

const decimal = fc
  .tuple(
    fc.constantFrom('', '-'),
    fc.oneof(fc.nat(11), fc.bigInt(0n, 10n ** 25n)),
    fc.constantFrom('', '.0', '.5', '.50', '.05'),
  )
  .map((parts) => parts.join(''));
const text = fc.string({
  unit: fc.constantFrom('a', 'B', ' ', '1', 'é', '\uFFFD', '\u{1F600}', '\u0001'),
  maxLength: 2,
});
const instant = fc
  .tuple(fc.constantFrom('1969-12-31', '2024-01-01'), fc.constantFrom('', '.5', '.000001', '.25'))
  .map(([day, fraction]) => `${day}T23:59:59${fraction}Z`);
const double = fc.oneof(fc.double(), fc.constantFrom(NaN, Infinity, -Infinity, 1e-7, 1));

const TYPES = { DECIMAL: decimal, TEXT: text, TIMESTAMPTZ: instant, DOUBLE: double.filter((it) => it !== 0) };

function rowsOf(key) {
  const row = fc.record({ k: fc.option(key), v: fc.option(key), d: fc.option(decimal) });
  return fc
    .array(row, { minLength: 30, maxLength: 150 })
    .map((rows) => rows.map((each, id) => ({ id, ...each })));
}

describeWith('postgres', "Keyed operators against PostgreSQL's answers", (server) => {
  const db = usePostgres(server);
  const scratch = useScratch();

  for (const [type, values] of Object.entries(TYPES)) {
    const collated = (name) => (type === 'TEXT' ? `${name} COLLATE "C"` : name);
    const sorted = (table) => ({
      location: db.location(),
      query: `SELECT * FROM ${table} ORDER BY ${collated('k')} NULLS FIRST, id`,
    });
    const model = modelOf({ id: 'INT', k: type, v: type, d: 'DECIMAL' });

    async function assertGives(source, transform, sql, options) {
      await db.exec('DROP TABLE IF EXISTS made');
      await copy(source.location, db.location('made'), { query: source.query, transform, ...options });
      const differences = `(SELECT * FROM made EXCEPT ALL (${sql})) UNION ALL ((${sql}) EXCEPT ALL SELECT * FROM made)`;
      assert.deepEqual(await db.query(differences), []);
    }

    it(`with ${type} keys${type === 'DOUBLE' ? '' : ' [long]'}`, () =>
      fc.assert(
        fc.asyncProperty(rowsOf(values), rowsOf(values), async (a, b) => {
          await writeAll(db.location('a'), a, { model, mode: 'truncate' });
          await writeAll(db.location('b'), b, { model, mode: 'truncate' });
          await assertGives(
            { location: db.location('a') },
            summarize({
              key: 'k',
              columns: { n: { count: 'v' }, s: { sum: 'd' }, lo: { min: 'v' }, hi: { max: 'v' } },
            }),
            `SELECT k, count(v), sum(d), min(${collated('v')}), max(${collated('v')}) FROM a GROUP BY k`,
          );
          await assertGives(
            sorted('a'),
            masterJoin(sorted('b'), {
              key: 'k',
              columns: { other: 'id' },
              select: ([first]) => first,
              missed: 'keep',
            }),
            'SELECT *, (SELECT min(id) FROM b WHERE b.k = a.k) FROM a',
          );
          await assertGives(
            sorted('a'),
            groupSort({ key: 'k', order: ['-v', 'd'] }, ([first]) => first),
            `SELECT DISTINCT ON (k) * FROM a ORDER BY k, ${collated('v')} DESC NULLS LAST, d NULLS FIRST, id`,
          );
          await assertGives(
            sorted('a'),
            coGroup(
              [sorted('b')],
              { key: 'k', model: modelOf({ k: type, a: 'LONG', b: 'LONG' }) },
              (groups) => ({
                k: groups.flat()[0].k,
                a: groups[0].length,
                b: groups[1].length,
              }),
            ),
            'SELECT k, sum(a), sum(1 - a) FROM (SELECT k, 1 AS a FROM a UNION ALL SELECT k, 0 FROM b) t GROUP BY k',
          );
          await assertGives(
            sorted('a'),
            check({ unique: ['k', 'v'] }),
            'SELECT * FROM a WHERE NOT EXISTS (SELECT FROM a e WHERE e.k = a.k AND e.v = a.v AND e.id < a.id)',
            { rejects: scratch.path('rejects.jsonl') },
          );
        }),
        RUNS,
      ));
  }
});

describeEachDatabase('The documented ORDER BY', (db) => {
  const order = { sqlite: 'k', postgres: 'k COLLATE "C" NULLS FIRST', mysql: 'CAST(k AS BINARY)' }[db.family];

  it('gives text in the order that groupSort needs', async () => {
    const keys = [null, '', 'B', 'a', 'a\u0001', 'a ', 'b', 'é', '\uFFFD', '\u{1F600}'];
    await writeAll(
      db.location('t'),
      [...keys, ...keys].toReversed().map((k) => ({ k })),
    );
    const source = read(db.location(), { query: `SELECT k FROM t ORDER BY ${order}` });
    const made = await piped(
      source,
      groupSort({ key: 'k' }, ([first]) => first),
    );
    assert.deepEqual(
      made.map(({ k }) => k),
      keys,
    );
  });
});
