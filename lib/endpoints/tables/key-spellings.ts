import type { Database } from '../../core/contracts/database.js';
import { matching, rowsOf } from '../../core/contracts/sql.js';
import type { TableColumn } from '../../core/contracts/table.js';
import type { Fault } from '../../core/fault.js';
import type { LoadPlan } from './load-plan.js';

/** A connection that writes gives one row of a query, so the numbers of rows come side by side. */
const ROWS_PER_QUERY = 200;

/** Finds the staged rows whose keys differ as text, but are equal under the table's collation. */
export class KeySpellings {
  /** The columns of the key that can be equal in different spellings. */
  readonly inexact: readonly TableColumn[];
  private readonly database: Database;
  private readonly plan: LoadPlan;
  private readonly number: string;
  private readonly key: string[];

  /** Nothing, unless the load is a merge on such a key. `number` is the quoted column that orders the staged rows. */
  static of(database: Database, plan: LoadPlan, number: string): KeySpellings | undefined {
    const { dialect } = database;
    const inexact = plan.columns.filter(
      (column) =>
        plan.key.includes(column.name) && dialect.exactly?.(dialect.quote(column.name), column) !== undefined,
    );
    return plan.mode === 'merge' && inexact.length > 0
      ? new KeySpellings(database, plan, number, inexact)
      : undefined;
  }

  private constructor(database: Database, plan: LoadPlan, number: string, inexact: readonly TableColumn[]) {
    this.database = database;
    this.plan = plan;
    this.number = number;
    this.inexact = inexact;
    this.key = plan.key.map((name) => database.dialect.quote(name));
  }

  /** The condition that a `target` row and a `given` one spell their key differently. */
  get differ(): string {
    return this.inexact
      .map((column) => `${this.exactly(column, 'target.')} <> ${this.exactly(column, 'given.')}`)
      .join(' OR ');
  }

  get fault(): Fault {
    return {
      code: 'CONSTRAINT',
      column: this.inexact.length === 1 ? this.inexact[0]!.name : undefined,
      reason:
        "the key differs from another row's, but the table's collation makes the two equal, so one would replace the other",
    };
  }

  /** The numbers of the rows that spell a key unlike its first row, in order. Only so many come at a time. */
  async collisions(staged: string): Promise<number[]> {
    const window = `OVER (PARTITION BY ${this.key.join(', ')} ORDER BY ${this.number})`;
    const pairs = this.inexact.map(
      (column, at) =>
        `${this.exactly(column)} AS own${at}, first_value(${this.exactly(column)}) ${window} AS first${at}`,
    );
    const spelled = `SELECT ${this.number} AS n, ${pairs.join(', ')} FROM ${staged}`;
    const differ = this.inexact.map((_, at) => `own${at} <> first${at}`).join(' OR ');
    const found = `SELECT n, row_number() OVER (ORDER BY n) AS place FROM (${spelled}) spelled WHERE ${differ}`;
    const places = Array.from(
      { length: ROWS_PER_QUERY },
      (_, at) => `max(CASE WHEN place = ${at + 1} THEN n END)`,
    );
    const numbers = await this.database.firstRow(`SELECT ${places.join(', ')} FROM (${found}) colliding`);
    return numbers!.filter((number) => number !== null).map(Number);
  }

  /** The number of the first of these merged rows whose key the table no longer spells as it does. */
  async firstRespelled(staged: string): Promise<number | undefined> {
    const given = `(SELECT ${[...this.key, this.number].join(', ')} FROM ${staged}) given`;
    const [number] = (await this.database.firstRow(
      `SELECT min(given.${this.number}) FROM ${given} JOIN ${rowsOf(this.plan.table)} target ON ${matching(this.key)} WHERE ${this.differ}`,
    ))!;
    return number === null ? undefined : Number(number);
  }

  private exactly(column: TableColumn, qualifier = ''): string {
    const { dialect } = this.database;
    return dialect.exactly!(qualifier + dialect.quote(column.name), column)!;
  }
}
