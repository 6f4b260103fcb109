import { join } from 'node:path';
import type { PostgresAccess } from '../scripts/servers/postgres.js';
import type { Command } from '../scripts/servers/sandbox.js';
import type { Context } from './route.js';
import { createTableSql, csvFile } from './table.js';

/** A benchmark table in PostgreSQL, handled through psql alone. */
export class PostgresTable {
  readonly name: string;
  readonly location: string;
  readonly #context: Context;
  readonly #server: PostgresAccess;

  constructor(context: Context, name = context.table.name) {
    this.#context = context;
    this.#server = context.servers.postgres!;
    this.name = name;
    this.location = `${this.#server.url}#${name}`;
  }

  psql(statements: string[], ...options: string[]): Command {
    return [
      join(this.#server.bin, 'psql'),
      `${this.#server.url}?options=-c%20DateStyle%3DISO,${this.#context.table.dates?.order ?? 'MDY'}`,
      '--no-psqlrc',
      '--quiet',
      '--tuples-only',
      '--no-align',
      '--set=ON_ERROR_STOP=1',
      ...options,
      ...statements.map((statement) => `--command=${statement}`),
    ];
  }

  run(...statements: string[]): Promise<string> {
    return this.#context.sandbox.run(this.psql(statements));
  }

  copyStatement(direction: 'FROM' | 'TO', file: string): string {
    const encoding = this.#context.table.charset?.postgres ?? 'UTF8';
    return `\\copy ${this.name} ${direction} '${file}' (FORMAT csv, HEADER, ENCODING '${encoding}')`;
  }

  async create(): Promise<void> {
    await this.drop();
    await this.run(createTableSql({ ...this.#context.table, name: this.name }, 'postgres'));
  }

  /** Vacuums too, or the first reader would pay for the hint bits and later ones compete with autovacuum. */
  async createFilled(): Promise<void> {
    if (this.#context.filled !== 'postgres') {
      await this.create();
      await this.run(this.copyStatement('FROM', csvFile(this.#context.table)));
    }
    await this.run(`VACUUM (FREEZE, ANALYZE) ${this.name}`, 'CHECKPOINT');
  }

  async drop(): Promise<void> {
    await this.run(`DROP TABLE IF EXISTS ${this.name}`);
  }

  /** Does not depend on the order of the rows. */
  fingerprint(): Promise<string> {
    return this.run(`SELECT count(*), sum(hash_record_extended(whole_row, 0)) FROM ${this.name} whole_row`);
  }
}
