import assert from 'node:assert/strict';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { copy } from 'windlass';
import { decimal, holdsFor, records } from '../../../support/arbitraries.js';
import { refuses } from '../../../support/assertions.js';
import { READ_METHODS, WRITE_METHODS } from '../../../support/databases.js';
import { STANDARD_OUTPUT, usePostgres } from '../../../support/postgres.js';
import { assertSucceeded, run } from '../../../support/processes.js';
import { encodeCsv, readAll, writeAll } from '../../../support/records.js';
import { columnFor, EVERY_TYPE, EXTREMES, TYPES, withFloatsRounded } from '../../../support/samples.js';
import { useScratch } from '../../../support/scratch.js';
import { describeWith } from '../../../support/servers.js';
import { useSqlite } from '../../../support/sqlite.js';

/** Values that only PostgreSQL's own types hold. */
const SPECIAL = [
  ['date', ['infinity', '-infinity', '0044-03-15 BC', '4713-01-01 BC', '5874897-12-31']],
  ['timestamp', ['infinity', '-infinity', '0001-12-31 23:59:59.5 BC', '294276-12-31 23:59:59.999999']],
  ['timestamptz', ['infinity', '-infinity', '0044-03-15 12:00:00+00 BC', '10000-01-01 00:00:00+00']],
  ['time', ['24:00:00']],
  ['numeric', ['NaN', 'Infinity', '-Infinity']],
];

/** Types outside the model, or with rules of their own. */
const NATIVE = [
  ['integer[]', ['{1,NULL,3}', '{{1,2},{3,4}}', '{}']],
  ['text[]', ['{"a,b","c\\"d","e\\\\f",NULL,"NULL",""}']],
  ['mood', ['so so']],
  ['interval', ['1 year 2 mons -3 days +04:05:06.789']],
  ['time with time zone', ['02:30:00+09']],
  ['inet', ['2001:db8::/32']],
  ['bit(3)', ['101']],
  ['character(3)', ['a  ']],
  ['character varying(2)', ['表😀']],
  ['jsonb', ['{"a": 1.10, "b": 9007199254740993}']],
  ['tsrange', ['["2024-03-01 00:00:00","2024-03-10 00:00:00")']],
];

describeWith('postgres', 'PostgreSQL: values', (server) => {
  const db = usePostgres(server);
  const sqlite = useSqlite();
  const scratch = useScratch();
  const contents = (table) => db.query(`SELECT * FROM ${table}`);
  const COLUMNS = TYPES.map((type) => `${columnFor(type)} ${db.types[type]}`).join(', ');

  async function fill(declaration, values) {
    await db.exec(`CREATE TYPE mood AS ENUM ('so so'); CREATE DOMAIN positive AS integer CHECK (VALUE > 0);
      CREATE TABLE t (v ${declaration})`);
    for (const value of values) await db.query('INSERT INTO t VALUES ($1)', [value]);
  }

  async function psql(command) {
    const env = { PGCLIENTENCODING: 'UTF8', PGOPTIONS: STANDARD_OUTPUT };
    assertSucceeded(await run([join(server.bin, 'psql'), '-X', '-c', command, db.url], scratch, { env }));
  }

  async function copyStatement() {
    const { statements } = await copy(db.location('t'), db.location('t'), { mode: 'append', dryRun: true });
    return statements.find((statement) => /FROM STDIN/i.test(statement));
  }

  for (const [declaration, values] of [...SPECIAL, ...NATIVE]) {
    it(`keeps ${declaration} ${values[0]} in a new table and through CSV`, async () => {
      await fill(declaration, values);
      const expected = values.map((value) => [value]);
      await copy(db.location('t'), db.location('copied'));
      assert.deepEqual(await db.columns('copied'), await db.columns('t'));
      assert.deepEqual(await contents('copied'), expected);

      await copy(db.location('t'), scratch.path('out.csv'), { in: READ_METHODS['by cursor'] });
      for (const out of Object.values(WRITE_METHODS)) {
        await copy(scratch.path('out.csv'), db.location('copied'), { mode: 'truncate', out });
        assert.deepEqual(await contents('copied'), expected);
      }
    });
  }

  for (const [declaration, values] of SPECIAL) {
    it(`keeps ${declaration} ${values[0]} through SQLite`, async () => {
      await fill(declaration, values);
      await copy(db.location('t'), sqlite.location('t'));
      await copy(sqlite.location('t'), db.location('back'));
      assert.deepEqual(await contents('back'), await contents('t'));
    });
  }

  it('refuses an infinite date where it cannot be written', async () => {
    await fill('date', ['2024-03-10', 'infinity']);
    const copying = copy(db.location('t'), scratch.path('out.csv'), { out: { date: 'dd/MM/yyyy' } });
    await refuses(copying, { code: 'BAD_VALUE', line: 2, value: 'infinity' });
  });

  it('reads a domain as its base type, and is held to its constraint', async () => {
    await fill('positive', ['5']);
    await refuses(writeAll(db.location('t'), [{ v: 1 }, { v: 0 }], { mode: 'append' }), {
      code: 'CONSTRAINT',
      line: 2,
    });
    assert.deepEqual(await readAll(db.location('t')), [{ v: 5 }]);
  });

  for (const [method, out] of Object.entries(WRITE_METHODS)) {
    for (const [declaration, good, bad] of [
      ['mood', 'so so', 'elated'],
      ['integer[]', '{1}', '{x}'],
      ['varchar(3)', 'abc', 'abc '],
    ]) {
      it(`gives the line of ${JSON.stringify(bad)} for ${declaration} ${method}`, async () => {
        await fill(declaration, []);
        const source = scratch.write('in.csv', `v\n${good}\n${bad}\n${good}\n`);
        await refuses(copy(source, db.location('t'), { out }), { code: 'BAD_VALUE', line: 3 });
      });
    }
  }

  describe('inside arrays, ranges and records', () => {
    async function load(declaration, value, options) {
      await db.exec(`DROP TABLE IF EXISTS t; DROP TYPE IF EXISTS stay, day CASCADE; CREATE DOMAIN day AS date;
        CREATE TYPE stay AS (who text, days daterange, seen date[]); CREATE TABLE t (v ${declaration})`);
      await copy(scratch.write('in.csv', `v\n"${value.replaceAll('"', '""')}"\n`), db.location('t'), options);
      return (await contents('t'))[0][0];
    }

    for (const [declaration, given, options, stored] of [
      ['date[]', '{01/02/2024,NULL}', { in: { date: 'MM/dd/yyyy' } }, '{2024-01-02,NULL}'],
      ['day[]', '[0:0]={ "01/02/2024" }', { in: { date: 'MM/dd/yyyy' } }, '[0:0]={2024-01-02}'],
      ['tstzrange', '[2024-01-01 09:00,)', { out: { zone: 'Asia/Tokyo' } }, '["2024-01-01 00:00:00+00",)'],
      [
        'tstzmultirange',
        '{(,"2024-01-01 09:00")}',
        { out: { zone: 'Asia/Tokyo' } },
        '{(,"2024-01-01 00:00:00+00")}',
      ],
      [
        'stay',
        '("a, ""b","[01/02/2024,)","{03/04/2024,2024-05-06}")',
        { in: { date: 'MM/dd/yyyy' } },
        '("a, ""b","[2024-01-02,)","{2024-03-04,2024-05-06}")',
      ],
      [
        'timestamptz[]',
        '{"2024-01-01 09:00:00+09","2024-01-01 09:00:00.0000004+09"}',
        { out: { round: true } },
        '{"2024-01-01 00:00:00+00","2024-01-01 00:00:00+00"}',
      ],
      ['real[]', '{0.5,16777217}', { out: { round: true } }, '{0.5,1.6777216e+07}'],
      ['numeric(5,2)[]', '{{1.005},{2}}', { out: { round: true } }, '{{1.01},{2.00}}'],
    ]) {
      it(`reads ${given} for ${declaration} by the options, and never by the server's settings`, async () => {
        await refuses(load(declaration, given), { code: 'BAD_VALUE', line: 2 });
        assert.equal(await load(declaration, given, options), stored);
      });
    }

    it('refuses a word that the server would read as a date', () =>
      refuses(load('date[]', '{today}'), { code: 'BAD_VALUE', message: /"today"/ }));

    it('refuses text that the server would cut, and keeps other text as it is', async () => {
      await refuses(load('varchar(4)[]', '{"a,b, "}'), { code: 'BAD_VALUE', line: 2 });
      const given = '{"NULL",NULL,"a, ",\u3000a,""}';
      assert.equal(await load('varchar(4)[]', given), given);
    });

    it('keeps empty ranges, infinities and offsets', async () => {
      const given = '{empty,"(-infinity,\\"2024-01-01 09:00:00+09\\"]"}';
      assert.equal(await load('tstzrange[]', given), given.replace('09:00:00+09', '00:00:00+00'));
    });
  });

  it('converts between JSON arrays and arrays', async () => {
    await db.exec('CREATE TABLE t (v text[], d date[]); CREATE TABLE back (v jsonb, d jsonb)');
    await copy(scratch.write('in.jsonl', '{"v":["a,b",null,"NULL"],"d":["2024-02-01"]}\n'), db.location('t'));
    await copy(db.location('t'), db.location('back'));
    assert.deepEqual(await contents('t'), [['{"a,b",NULL,"NULL"}', '{2024-02-01}']]);
    assert.deepEqual(await contents('back'), [['["a,b", null, "NULL"]', '["2024-02-01"]']]);
  });

  it("reads money as a decimal, and takes it as one or in the server's spelling", async () => {
    await db.exec('CREATE TABLE t (v money); CREATE TABLE decimals (v numeric)');
    await copy(scratch.write('in.csv', 'v\n"-$1,234.50"\n92233720368547758.07\n'), db.location('t'));
    await copy(db.location(), db.location('decimals'), { query: 'TABLE t' });
    assert.deepEqual(await contents('decimals'), [['-1234.50'], ['92233720368547758.07']]);
    await copy(db.location('t'), db.location('copied'));
    assert.deepEqual(await contents('copied'), await contents('t'));
  });

  it('names the row and column of bytes in a SQL_ASCII database that are not UTF-8', async () => {
    const database = `${db.database}_ascii`;
    const url = Object.assign(new URL(server.url), { pathname: database }).href;
    const query = "SELECT * FROM (VALUES (1, 'é'), (2, E'caf\\xe9'), (3, 'x')) AS given (id, name)";
    await db.exec(`CREATE DATABASE ${database} ENCODING 'SQL_ASCII' TEMPLATE template0`);
    try {
      for (const method of Object.values(READ_METHODS)) {
        const unload = (options) => copy(url, scratch.path('out.csv'), { query, in: method, ...options });
        await refuses(unload(), { code: 'BAD_VALUE', line: 2, column: 'name', message: /UTF-8/ });
        await unload({ rejects: scratch.path('rejects.jsonl') });
        assert.equal(scratch.read('out.csv'), 'id,name\n1,é\n3,x\n');
      }
    } finally {
      await db.exec(`DROP DATABASE ${database} WITH (FORCE)`);
    }
  });

  it('gives back any records through text COPY [long]', async () => {
    await db.exec(`CREATE TABLE t (${COLUMNS}, span interval)`);
    assert.doesNotMatch(await copyStatement(), /STDIN.*binary/i);
    await holdsFor([records], 15, async (generated) => {
      const written = generated.map((record) => ({ ...record, span: '1 day' }));
      await writeAll(db.location('t'), written, { mode: 'truncate' });
      assert.deepEqual(withFloatsRounded(await readAll(db.location('t'))), written);
    });
  });

  it('stores through binary COPY what psql loads from the same CSV [long]', async () => {
    await db.exec(`CREATE TABLE t (${COLUMNS}); CREATE TABLE parsed (LIKE t)`);
    assert.match(await copyStatement(), /STDIN.*binary/i);
    await holdsFor([records], 10, async (generated) => {
      const source = scratch.write(
        'in.csv',
        await encodeCsv([...EXTREMES, ...generated], { model: EVERY_TYPE }),
      );
      await copy(source, db.location('t'), { mode: 'truncate' });
      await db.exec('TRUNCATE parsed');
      await psql('\\copy parsed FROM in.csv CSV HEADER');
      assert.deepEqual(await contents('t'), await contents('parsed'));
    });
  });

  it('encodes a numeric of any scale as the server parses it [long]', () => {
    const anyScale = fc.nat(20).chain((scale) => decimal(45, scale));
    return holdsFor([fc.array(anyScale, { minLength: 200, maxLength: 200 })], 5, async (values) => {
      await db.exec('CREATE TABLE IF NOT EXISTS t (v numeric, spelled text)');
      await writeAll(
        db.location('t'),
        values.map((v) => ({ v, spelled: v })),
        { mode: 'truncate' },
      );
      assert.deepEqual(
        await db.query('SELECT * FROM t WHERE numeric_send(v) <> numeric_send(spelled::numeric)'),
        [],
      );
    });
  });

  it('exchanges CSV with psql in both directions [long]', async () => {
    await writeAll(db.location('t'), EXTREMES, { model: EVERY_TYPE });
    await db.exec('CREATE TABLE theirs (LIKE t); CREATE TABLE ours (LIKE t)');
    await copy(db.location('t'), scratch.path('ours.csv'));
    await psql('\\copy theirs FROM ours.csv CSV HEADER');
    assert.deepEqual(await contents('theirs'), await contents('t'));

    await psql('\\copy t TO theirs.csv CSV HEADER');
    await copy(scratch.path('theirs.csv'), db.location('ours'), { in: { keepEmpty: true } });
    assert.deepEqual(await contents('ours'), await contents('t'));
  });
});
