// Reads tables with psql, mysql, mariadb and sqlite3, so that no code of Windlass or of its drivers judges a load.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';

const NULL = '-';

async function output(program, args, env) {
  const options = { env: { PATH: process.env.PATH, ...env } };
  return (await promisify(execFile)(program, args, options)).stdout;
}

/** Each `cell` gives SQL for the hex digits of a value's text, or of its bytes. */
const CLIENTS = {
  postgres: {
    cell: (name, kind) => `encode(${kind === 'bytes' ? name : `convert_to(${name}::text, 'UTF8')`}, 'hex')`,
    run: (sql, db, { bin, socketDir, port, user }) =>
      output(
        join(bin, 'psql'),
        ['-XAtq', '-F\t', '-h', socketDir, '-p', port, '-U', user, '-c', sql, db.database],
        {
          PGCLIENTENCODING: 'UTF8',
          PGOPTIONS: '-c datestyle=ISO -c extra_float_digits=1 -c timezone=UTC',
        },
      ),
  },
  mysql: {
    cell: (name, kind) => `hex(${kind === 'bytes' ? name : `convert(${name} USING utf8mb4)`})`,
    run: (sql, db, { bin, host, port, user, password }) =>
      output(
        join(bin, db.isMariaDb ? 'mariadb' : 'mysql'),
        [
          '--no-defaults',
          '--default-character-set=utf8mb4',
          '-NB',
          `-h${host}`,
          `-P${port}`,
          `-u${user}`,
          `-eSET time_zone = '+00:00'; ${sql}`,
          db.database,
        ],
        { MYSQL_PWD: password },
      ),
  },
  sqlite: {
    // SQLite prints only 15 digits of a double, so its bytes are asked for.
    cell: (name) =>
      `CASE typeof(${name}) WHEN 'null' THEN NULL WHEN 'real' THEN 'r' || hex(ieee754_to_blob(${name})) ELSE hex(${name}) END`,
    run: (sql, db) =>
      output('sqlite3', ['-init', '/dev/null', '-batch', '-tabs', db.location().replace('sqlite:', ''), sql]),
  },
};

function textOf(cell, kind) {
  if (cell === NULL) return null;
  if (cell.startsWith('r')) return String(Buffer.from(cell.slice(1), 'hex').readDoubleBE());
  return kind === 'bytes' ? cell.toLowerCase() : Buffer.from(cell, 'hex').toString();
}

/** The rows of a table as arrays of text or null. */
export async function clientRows({ db, server }, table, columns) {
  const { cell, run } = CLIENTS[db.family];
  const cells = columns.map(({ name, kind }) => `coalesce(${cell(`x.${db.quote(name)}`, kind)}, '${NULL}')`);
  const lines = (await run(`SELECT ${cells.join()} FROM ${table} x`, db, server)).split('\n').slice(0, -1);
  return lines.map((line) => line.split('\t').map((text, index) => textOf(text, columns[index].kind)));
}
