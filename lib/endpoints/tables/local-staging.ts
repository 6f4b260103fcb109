import type { Batch } from '../../core/batch.js';
import type { Context } from '../../core/contracts/context.js';
import type { Database, InlineRows } from '../../core/contracts/database.js';
import type { TableColumn } from '../../core/contracts/table.js';
import { WindlassError } from '../../core/errors.js';
import { faultError } from '../../core/fault.js';
import type { Spool } from '../../core/spool.js';
import { insertRows, type Writers } from './insert-rows.js';
import type { LoadPlan } from './load-plan.js';
import type { StagedMerge } from './staged-merge.js';
import { applyRows, type NumberedRows, type StagedRows } from './staged-rows.js';

const ROWS_PER_STATEMENT = 1000;

/** Rows that one statement can carry, and their derived table. */
interface Part {
  readonly batch: Batch;
  readonly sql: string;
}

/**
 * A load's rows in a local file, for an account that may not create a staging table. They reach the table through
 * its loader or, where keys are matched, a part at a time as derived tables.
 */
export class LocalStaging implements StagedRows {
  private readonly database: Database;
  private readonly plan: LoadPlan;
  private readonly stagedMerge: StagedMerge;
  private readonly columns: readonly TableColumn[];

  constructor(
    { database, plan, stagedMerge }: { database: Database; plan: LoadPlan; stagedMerge: StagedMerge },
    private readonly spool: Spool,
    private readonly writers: Writers,
    private readonly context: Context,
  ) {
    this.database = database;
    this.plan = plan;
    this.stagedMerge = stagedMerge;
    this.columns = [...plan.columns, database.plainColumn(`${stagedMerge.prefix}row`, 'LONG')];
  }

  async publish(): Promise<number> {
    const { database, plan, stagedMerge, context } = this;
    // A loader finds a bad row by sending rows again, which needs a table that can roll back.
    if (plan.key.length === 0 && plan.table.lacksTransactions === undefined)
      return insertRows(database, this.writers, this.spool.batches(), context);
    const refusedByPart = new Map<number, number[]>();
    let [parts, taken, replaced] = [0, 0, 0];
    for await (const part of this.parts()) {
      const refused: number[] = [];
      const counts = await applyRows(
        database,
        plan,
        stagedMerge,
        this.rowsOf(part, refused),
        context.rejectsRows,
      );
      taken += counts.taken;
      replaced += counts.replaced;
      if (refused.length > 0) refusedByPart.set(parts, refused);
      parts++;
    }
    if (parts > 1 && stagedMerge.hasReplacedKeyText) await this.refuseCollisions(refusedByPart);
    for (const warning of stagedMerge.warnings(replaced)) context.warn(warning);
    return taken;
  }

  close(): Promise<void> {
    return this.spool.close();
  }

  /** Key variants in different parts can be detected only afterwards, when the table has the later one's text. */
  private async refuseCollisions(refusedByPart: ReadonlyMap<number, number[]>): Promise<void> {
    const keyVariants = this.stagedMerge.keyVariants!;
    let at = 0;
    for await (const part of this.parts()) {
      const { origin, rows, lines } = part.batch;
      const row = await keyVariants.firstOverwrittenKey(
        this.rowsOf(part, refusedByPart.get(at++) ?? []).range(0, rows),
      );
      if (row !== undefined) throw faultError(origin, lines[row]!, keyVariants.fault);
    }
  }

  private rowsOf({ batch, sql }: Part, refused: number[]): NumberedRows {
    return {
      end: batch.rows,
      count: batch.rows,
      range: (from, to) => {
        const table = to - from === batch.rows ? sql : this.tableOf(batch, from, to);
        const gone = refused.filter((row) => row >= from && row < to);
        return `${table} staged${gone.length > 0 ? ` WHERE ${this.stagedMerge.number} NOT IN (${gone.join(', ')})` : ''}`;
      },
      refuse: (row, fault) => {
        refused.push(row);
        return this.context.reject(batch.origin, batch.lines[row]!, fault, () => batch.originalText(row));
      },
    };
  }

  private async *parts(): AsyncGenerator<Part> {
    // Half is left for the rest of a statement.
    const mostBytes = (this.inline.maxBytes ?? Infinity) / 2;
    for await (const whole of this.spool.batches()) {
      for (let from = 0, rows = ROWS_PER_STATEMENT; from < whole.rows;) {
        const batch = whole.slice(from, Math.min(from + rows, whole.rows));
        const sql = this.tableOf(batch, 0, batch.rows);
        if (batch.rows > 1 && Buffer.byteLength(sql) > mostBytes) {
          rows = Math.ceil(batch.rows / 2);
          continue;
        }
        yield { batch, sql };
        from += batch.rows;
      }
    }
  }

  private tableOf(batch: Batch, from: number, to: number): string {
    const { width } = batch;
    const numbered = batch.slice(from, to).project(this.columns.map((_, at) => (at < width ? at : -1)));
    for (let row = from; row < to; row++)
      numbered.rewrite(2 * ((row - from) * numbered.width + width), String(row));
    return this.inline.tableOf(this.columns, numbered);
  }

  private get inline(): InlineRows {
    const { inlineRows } = this.database;
    if (inlineRows) return inlineRows;
    const { label, mode } = this.plan;
    throw new WindlassError(
      'DATABASE',
      `${label}: the mode ${mode} needs the right to create a temporary table`,
    );
  }
}
