import { copy } from 'windlass';

/** Tables `s` and `t` of two databases, each with an `id`, the column `at` and a `note`. */
export function tablesOf(from, to = from) {
  const create = (database, name, type, key) =>
    database.exec(
      `CREATE TABLE ${name} (id integer ${key}, at ${database.types[type] ?? type}, note varchar(20))`,
    );
  return {
    source: (type, key = '') => create(from, 's', type, key),
    target: (type, key = '') => create(to, 't', type, key),
    add: (...rows) => from.exec(`INSERT INTO s (id, at) VALUES ${rows.map((row) => `(${row})`).join(', ')}`),
    run: (options) => copy(from.location('s'), to.location('t'), { incremental: 'at', ...options }),
    ids: async () => (await to.query('SELECT id FROM t ORDER BY id')).flat().map(Number),
  };
}

export const KEYS = { 'with a key': 'PRIMARY KEY', 'without a key': '' };
