import { rm } from 'node:fs/promises';
import type { Command } from '../scripts/servers/sandbox.js';
import { redirected, windlassCopy } from './commands.js';
import { duckdb, fingerprintSql, textsOf, valueOf } from './duckdb.js';
import type { Context } from './route.js';
import { charsetFlags, type Column, createTableSql, csvFile } from './table.js';

const DATABASE = 'out.db';

/** One row in so many is compared. */
const SAMPLE_STEP = 17;

const isFloat = ({ sqlite }: Column): boolean => /FLOAT|DOUBLE/.test(sqlite);

/** A benchmark table in a SQLite file. */
export class SqliteTable {
  readonly location: string;
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
    this.location = `sqlite:${DATABASE}#${context.table.name}`;
  }

  windlassLoad(): Command {
    const { table } = this.#context;
    return windlassCopy(csvFile(table), this.location, '--mode', 'append', ...charsetFlags(table, '--in'));
  }

  /** Converts only the charset and plain numbers. Booleans, dates and bytes stay as the file spells them. */
  import(): Command {
    const { table } = this.#context;
    const file = csvFile(table);
    const input = table.charset ? `'|iconv -f ${table.charset.iconv} -t UTF-8 ${file}'` : file;
    return sqlite3(`.import --csv --skip 1 ${input} ${table.name}`);
  }

  /** Prints CSV. Left to itself, the shell would round doubles to 15 digits and cut a blob at a zero byte. */
  export(condition = ''): Command {
    const { columns, name: table } = this.#context.table;
    const values = columns.map((column) => {
      const { name, sqlite, hasNulls } = column;
      let exact;
      if (sqlite === 'DOUBLE') exact = `printf('%!.17g', ${name})`;
      else if (sqlite === 'BLOB') exact = `iif(typeof(${name}) = 'blob', hex(${name}), ${name})`;
      else return name;
      return hasNulls ? `iif(${name} <> '', ${exact}, NULL)` : exact;
    });
    return sqlite3('.headers on', '.mode csv', `SELECT ${values.join(', ')} FROM ${table} ${condition}`);
  }

  async create(): Promise<void> {
    const { sandbox, table } = this.#context;
    await rm(sandbox.path(DATABASE), { force: true });
    await sandbox.run(sqlite3(createTableSql(table, 'sqlite')));
  }

  /** Windlass fills it, since `.import` would leave text in place of NULLs, booleans and blobs. */
  async createFilled(): Promise<void> {
    if (this.#context.filled === 'sqlite') return;
    await this.create();
    await this.#context.sandbox.run(this.windlassLoad());
  }

  /** SQLite's own reading of digits does not always give the nearest double, so floats are compared as float4. */
  async fingerprint(): Promise<string> {
    const { sandbox, table } = this.#context;
    const sql = fingerprintSql(table, textsOf(table, `'/dev/stdin'`), (column) =>
      isFloat(column) ? `${column.name}::real` : valueOf(column),
    );
    const sample = await sandbox.run(
      redirected(this.export(`WHERE rowid % ${SAMPLE_STEP} = 1`), duckdb(sql)),
    );
    return sample + (await sandbox.run(sqlite3(`SELECT count(*) FROM ${table.name}`)));
  }
}

function sqlite3(...statements: string[]): Command {
  return ['sqlite3', '-bail', '-init', '/dev/null', DATABASE, ...statements];
}
