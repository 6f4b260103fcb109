import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { doubleText, floatText } from '../../../../dist/lib/core/floats/text.js';
import { refuses } from '../../../support/assertions.js';
import { doubles } from '../../../support/floats.js';
import { usePostgres } from '../../../support/postgres.js';
import { useScratch } from '../../../support/scratch.js';
import { describeWith } from '../../../support/servers.js';

/** Each run makes five floats. */
const RUNS = Number(process.env.TEST_RUNS ?? 600);

// prettier-ignore
const ARRAYS = {
  'smallint[]': ['{}', '{-32768,32767,NULL,0}', '{32768}', '{1,}', '{,1}', '{1,,2}', '{1}}', '{{1,2},{3,4}}', '{ 1 , +2 }'],
  'integer[]': ['{-2147483648,null}', '{2147483648}', '{"1"}', '{1.0}', '{007}', '[0:1]={1,2}', '{1 2}', '{', '{-}'],
  'bigint[]': ['{-9223372036854775808,9223372036854775807,1,1,1,1}', '{9223372036854775808}'],
  'real[]': ['{0.1,-0,16777216,3.4028235e38,1.,.5}', '{1e39}', '{1e-46}', '{NaN}', '{.}', '{1e}'],
  'double precision[]': ['{0.1,0.30000000000000004,9007199254740992,1E+22}', '{5e-324}', '{1e309}'],
  'boolean[]': ['{t,f,NULL}', '{true,no}', '{x}'],
  'uuid[]': ['{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}', '{A0EEBC999C0B4EF8BB6D6BB9BD380A11}', '{a0}'],
  'text[]': ['{a,"b,c","d\\"e\\\\",NULL,"NULL","",東京,nulls}', '{a b}', '{ a }', '{a\\,b}', '{"a"b}', '{"a}', '{"a\\"}', '{a{b}'],
  'varchar(2)[]': ['{ab,表😀}', '{abc}'],
};

const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

describeWith('postgres', 'PostgreSQL: binary COPY', (server) => {
  const db = usePostgres(server);
  const scratch = useScratch();
  const load = (lines, options) =>
    copy(scratch.write('in.csv', `v\n${lines.join('\n')}\n`), db.location('t'), {
      mode: 'append',
      in: { delimiter: ',' },
      ...options,
    });
  const column = async (sql, values) => (await db.query(sql, values)).flat();
  async function exported(options) {
    await copy(db.location('t'), scratch.path('out.csv'), options);
    return scratch.read('out.csv').split('\n').slice(1, -1);
  }

  for (const [type, textOf, round] of [
    ['double precision', doubleText, Number],
    ['real', floatText, Math.fround],
  ])
    it(`agrees with Number and with the server on any ${type}`, async () => {
      // Above these powers of two, the server's shortest digits are not the nearest ones.
      const values = [...doubles(RUNS), 2 ** -96, 2 ** 87, 2 ** 90].map(round);
      await db.exec(`CREATE TABLE t (v ${type})`);
      await db.query(`INSERT INTO t SELECT unnest($1::${type}[])`, [values.map(doubleText)]);
      const printed = await column('SELECT v FROM t');
      const canonical = await exported();
      assert.deepEqual(canonical, values.map(textOf));
      for (const texts of [printed, canonical]) {
        await db.exec('TRUNCATE t');
        await load(texts);
        assert.deepEqual(await column('SELECT v FROM t'), printed);
      }
    });

  for (const [type, value] of Object.entries({
    numeric:
      "(n * 7919 % 100003 || 'e' || n % 61 - 30)::numeric * CASE n WHEN 5 THEN 1e9999 WHEN 6 THEN 1e-9999 ELSE n % 3 - 1 END",
    date: "date '4713-01-01 BC' + n * n * 13",
    timestamptz: "timestamptz '4713-01-01 00:00Z BC' + n * n * interval '1 day 01:01:01.000501'",
    time: "time '00:00' + n * interval '43.2001 s'",
    bigint: '(-1)^n * 1.02^n::numeric',
    bytea: "decode(repeat(md5(n::text), CASE n WHEN 9 THEN 40000 ELSE n % 4 END), 'hex')",
  }))
    it(`reads ${type} as the server prints it`, async () => {
      await db.exec(`CREATE TABLE t AS SELECT (${value})::${type} AS v FROM generate_series(0, 2000) n`);
      assert.deepEqual(await exported(), await exported({ in: { method: 'cursor' } }));
    });

  for (const [type, literals] of Object.entries(ARRAYS))
    it(`stores or refuses each ${type} as the server does its text [long]`, async () => {
      await db.exec(`CREATE TABLE t (v ${type}); CREATE TABLE expected (LIKE t)`);
      for (const literal of literals) {
        const isValid = await db
          .query('INSERT INTO expected VALUES ($1)', [literal])
          .then(Boolean, () => false);
        if (isValid) await load([quoted(literal)]);
        else await refuses(load([quoted(literal)]), { code: 'BAD_VALUE' });
      }
      assert.deepEqual(await column('SELECT v FROM t'), await column('SELECT v FROM expected'));
    });

  it('carries huge values among small ones, both ways [long]', async () => {
    await db.exec(`CREATE TABLE t (id int, a bytea, b text, c jsonb, d text); CREATE TABLE back (LIKE t);
      INSERT INTO t SELECT id, convert_to(repeat(a, n), 'UTF8'), repeat(b, n) || ending, to_jsonb(repeat(c, n)), d
      FROM (VALUES (1, 1, 'a', 'b', '', 'c', 'd'), (2, 4200000, 'a', 'é', '', '', NULL), (3, 4200000, NULL, '', '', 'c', ''),
        (4, 4200000, '', 'b', ',', NULL, 'd'), (5, 4200000, '', 'b', '"', NULL, 'd'), (6, 1, '', 'b', '', 'c', 'd'))
        AS given (id, n, a, b, ending, c, d)`);
    const sums = (table) => column(`SELECT md5(${table}::text) FROM ${table}`);
    const file = scratch.path('t.csv');
    await copy(db.location('t'), file);
    await copy(file, db.location('back'), { mode: 'append', in: { maxRecordBytes: 20_000_000 } });
    assert.deepEqual(await sums('back'), await sums('t'));
  });

  it('goes on in text from an unusual array, and still names the line of a bad one', async () => {
    await db.exec('CREATE TABLE t (v integer[])');
    const plain = Array.from({ length: 70_000 }, (_, at) => `{${at}}`);
    await refuses(load([...plain, '{x}']), { code: 'BAD_VALUE', line: 70_002 });
    assert.deepEqual(await column('SELECT count(*) FROM t'), ['0']);
    const { written } = await load([...plain, '{{7}}', '{8}']);
    assert.equal(written, 70_002);
    assert.deepEqual(await column('SELECT v FROM t'), [...plain, '{{7}}', '{8}']);
  });
});
