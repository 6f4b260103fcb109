import { join } from 'node:path';
import type { DatabaseAccess } from '../scripts/servers/database.js';
import type { Command } from '../scripts/servers/sandbox.js';
import type { Context } from './route.js';
import { type Column, createTableSql, csvFile } from './table.js';

export type MysqlFamily = 'mariadb' | 'mysql';

/** A benchmark table in MariaDB or MySQL, handled through that server's own client alone. */
export class MariadbTable {
  readonly name: string;
  readonly location: string;
  readonly #context: Context;
  readonly #family: MysqlFamily;
  readonly #server: DatabaseAccess;

  constructor(context: Context, family: MysqlFamily = 'mariadb') {
    this.#context = context;
    this.#family = family;
    this.#server = context.servers[family]!;
    this.name = context.table.name;
    this.location = `${this.#server.url}#${this.name}`;
  }

  get #charset(): string {
    return this.#context.table.charset?.mariadb ?? 'utf8mb4';
  }

  client(sql: string, ...options: string[]): Command {
    const { bin, host, port, user, password, database } = this.#server;
    return [
      join(bin, this.#family),
      '--no-defaults',
      `--host=${host}`,
      `--port=${port}`,
      `--user=${user}`,
      `--password=${password}`,
      `--database=${database}`,
      `--default-character-set=${this.#charset}`,
      `--init-command=SET time_zone = '+00:00'`,
      '--local-infile',
      '--batch',
      ...options,
      `--execute=${sql}`,
    ];
  }

  run(sql: string): Promise<string> {
    return this.#context.sandbox.run(this.client(sql, '--skip-column-names'));
  }

  /** Only the columns that the server cannot take as they are pass through a variable. */
  loadStatement(): string {
    const { table } = this.#context;
    const targets = table.columns.map((column) => (conversionOf(column) ? `@${column.name}` : column.name));
    const assignments = table.columns
      .filter(conversionOf)
      .map((column) => `${column.name} = ${conversionOf(column)}`);
    return (
      `LOAD DATA LOCAL INFILE '${csvFile(table)}' INTO TABLE ${this.name} CHARACTER SET ${this.#charset} ` +
      `FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' ESCAPED BY '' IGNORE 1 LINES ` +
      `(${targets.join(', ')})${assignments.length > 0 ? ` SET ${assignments.join(', ')}` : ''}`
    );
  }

  /** Left to itself, the server would round a FLOAT to six digits, and the client would print raw bytes. */
  selectStatement(): string {
    const values = this.#context.table.columns.map(({ name, mariadb }) => {
      if (mariadb === 'FLOAT') return `CAST(${name} AS DOUBLE)`;
      return mariadb === 'BLOB' ? `hex(${name})` : name;
    });
    return `SELECT ${values.join(', ')} FROM ${this.name}`;
  }

  async create(): Promise<void> {
    const create = `${createTableSql(this.#context.table, 'mariadb')} ENGINE=InnoDB CHARACTER SET utf8mb4`;
    await this.run(`SET GLOBAL local_infile = ON; DROP TABLE IF EXISTS ${this.name}; ${create}`);
  }

  /** Flushes too, so that the write-back does not fall into a timed run. */
  async createFilled(): Promise<void> {
    if (this.#context.filled !== this.#family) {
      await this.create();
      await this.run(this.loadStatement());
    }
    await this.run(`ANALYZE TABLE ${this.name}; FLUSH TABLES ${this.name} FOR EXPORT`);
  }

  /** Does not depend on the order of the rows. */
  fingerprint(): Promise<string> {
    return this.run(`CHECKSUM TABLE ${this.name}`);
  }
}

function conversionOf({ name, mariadb, hasNulls, pattern, forMariadb }: Column): string | undefined {
  const text = hasNulls ? `nullif(@${name}, '')` : `@${name}`;
  if (pattern) return `str_to_date(${text}, '${pattern.replace('%M', '%i')}')`;
  if (mariadb === 'BOOLEAN') return `(ascii(${text}) = ascii('t'))`;
  return forMariadb?.(text) ?? (hasNulls ? text : undefined);
}
