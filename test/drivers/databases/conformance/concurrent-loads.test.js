import assert from 'node:assert/strict';
import { copy, filter } from 'windlass';
import { refuses } from '../../../support/assertions.js';
import { describeQuickOn } from '../../../support/databases.js';
import { useScratch } from '../../../support/scratch.js';

describeQuickOn(['SQLite', 'PgBouncer', 'MariaDB'], 'loads at the same time', (db) => {
  const scratch = useScratch();
  const load = (id, table, options) =>
    copy(scratch.write(`${id}.csv`, `id\n${id}\n`), db.location(table), options);
  const ids = async (table) => (await db.query(`SELECT id FROM ${table} ORDER BY id`)).join(' ');

  const filling = (keeps) => filter(() => db.exec('INSERT INTO t VALUES (9)').then(() => keeps));

  beforeEach(() =>
    db.exec('CREATE TABLE t (id INTEGER PRIMARY KEY); CREATE TABLE u (id INTEGER PRIMARY KEY)'),
  );

  it('let only one without a mode fill an empty table', async () => {
    const outcomes = await Promise.allSettled([1, 2, 3].map((id) => load(id, 't')));
    const codes = outcomes.map(({ reason }) => reason?.code ?? 'committed');
    assert.deepEqual(
      codes.filter((code) => code !== 'MODE_REQUIRED'),
      ['committed'],
    );
    assert.equal(await ids('t'), String(codes.indexOf('committed') + 1));
  });

  it('let only one create a table, and the others try again if they have a mode', async () => {
    const outcomes = await Promise.allSettled([1, 2].map((id) => load(id, 'fresh')));
    assert.deepEqual(
      outcomes.flatMap(({ reason }) => reason?.code ?? []),
      ['MODE_REQUIRED'],
    );
    await Promise.all(
      [1, 2].map((id) => load(id, 'other', { mode: 'append', retryCount: 1, retryInterval: 0 })),
    );
    assert.equal(await ids('other'), '1 2');
  });

  it('refuse one without a mode whose table was filled while it read its source', async () => {
    await refuses(load(1, 't', { transform: filling(true) }), { code: 'MODE_REQUIRED' });
    assert.equal(await ids('t'), '9');
  });

  it('refuse to empty a table that was filled while the source gave no rows', async () => {
    await refuses(load(1, 't', { mode: 'truncate', transform: filling(false) }), { code: 'EMPTY_SOURCE' });
    assert.equal(await ids('t'), '9');
  });

  it('each merge their own rows', async () => {
    await Promise.all(
      [1, 2, 3, 4].map((id) =>
        load(id, id % 2 ? 't' : 'u', { mode: 'merge', retryCount: 3, retryInterval: 0 }),
      ),
    );
    assert.deepEqual([await ids('t'), await ids('u')], ['1 3', '2 4']);
  });
});
