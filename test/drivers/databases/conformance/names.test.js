import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { assertWarnings, refuses } from '../../../support/assertions.js';
import { describeQuickOn, READ_METHODS, WRITE_METHODS } from '../../../support/databases.js';
import { readAll, writeAll } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';

// prettier-ignore
const ODD_NAMES = ['select', 'Order Items', 'a"b', "it's", 'a`b', 'a.b', 'a,b', '注文', '__proto__', '$1 ? %s', 'back\\slash', 'x; --'];

describeQuickOn(['SQLite', 'PgBouncer', 'MySQL'], 'names', (db) => {
  const scratch = useScratch();
  const load = (csv, table, options) => copy(scratch.write('in.csv', csv), db.location(table), options);

  for (const [method, out] of Object.entries(WRITE_METHODS)) {
    it(`creates and fills columns of any name ${method}`, async () => {
      const record = Object.fromEntries(ODD_NAMES.map((name) => [name, `in ${name}`]));
      await writeAll(db.location('t'), [record], out);
      await writeAll(db.location('t'), [record], { ...out, mode: 'append' });
      const selected = await db.query(`SELECT ${ODD_NAMES.map(db.quote).join(', ')} FROM t`);
      assert.deepEqual(selected, [Object.values(record), Object.values(record)]);
      for (const options of Object.values(READ_METHODS)) {
        assert.deepEqual(await readAll(db.location('t'), { ...options, columns: ODD_NAMES }), [
          record,
          record,
        ]);
      }
    });

    it(`leaves defaults and generated ids to the table ${method}`, async () => {
      await db.exec(`CREATE TABLE t (id ${db.generatedKey}, name TEXT, state VARCHAR(9) NOT NULL DEFAULT 'new',
        size INTEGER GENERATED ALWAYS AS (length(name)) STORED, note TEXT)`);
      await load('name\na\nbc\n', 't', { out });
      assert.deepEqual(await db.query('SELECT * FROM t ORDER BY id'), [
        ['1', 'a', 'new', '1', null],
        ['2', 'bc', 'new', '2', null],
      ]);
    });
  }

  it('creates, truncates and reads tables of any name [long]', async () => {
    for (const name of ODD_NAMES) {
      const table = name.includes('.') ? `"${name}"` : name;
      await load('v\nfirst\n', table);
      await load('v\nsecond\n', table, { mode: 'truncate' });
      assert.deepEqual(await db.query(`SELECT v FROM ${db.quote(name)}`), [['second']]);
      assert.deepEqual(await readAll(db.location(table)), [{ v: 'second' }]);
    }
  });

  it('matches tables and columns ignoring case, in any order', async () => {
    await db.exec(`CREATE TABLE ${db.quote('Orders')} (${db.quote('Id')} INTEGER, name TEXT)`);
    await load('NAME,id\na,1\n', 'ORDERS');
    assert.deepEqual(await db.tables(), ['Orders']);
    assert.deepEqual(await db.query(`SELECT * FROM ${db.quote('Orders')}`), [['1', 'a']]);
    assert.deepEqual(await readAll(db.location('orders'), { columns: ['NAME'] }), [{ name: 'a' }]);
  });

  it('names a table after its source', async () => {
    await copy(scratch.write('orders.csv', 'v\na\n'), db.location());
    assert.deepEqual(await db.query('SELECT v FROM orders'), [['a']]);
  });

  describe('of a table with two columns', () => {
    beforeEach(() => db.exec('CREATE TABLE t (id INTEGER, name TEXT)'));

    it('refuses a third column, unless it is left out', async () => {
      const csv = 'id,extra,name\n1,x,a\n';
      await refuses(load(csv, 't'), {
        code: 'COLUMN_MISMATCH',
        column: 'extra',
        message: /columns: \['id', 'name'\]$/,
      });
      assertWarnings(await load(csv, 't', { columns: ['id', 'name'] }));
      assert.deepEqual(await db.query('SELECT * FROM t'), [['1', 'a']]);
    });

    it('refuses a column that may be a misspelling', async () => {
      await refuses(load('id,nmae\n1,a\n', 't'), { code: 'COLUMN_MISMATCH', message: /nmae/ });
      assert.deepEqual(await db.query('SELECT * FROM t'), []);
    });

    it('matches a file without a header by position', async () => {
      await refuses(load('1,a,x\n', 't', { in: { header: false } }), { code: 'COLUMN_MISMATCH' });
      await load('1,a\n', 't', { in: { header: false } });
      assert.deepEqual(await db.query('SELECT * FROM t'), [['1', 'a']]);
    });
  });
});
