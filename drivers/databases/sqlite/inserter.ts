import type Sqlite from 'better-sqlite3';
import type { Batch } from '../../../lib/core/batch.js';
import type { Table, TableColumn } from '../../../lib/core/contracts/table.js';
import { Binder, hasHugeCell } from './bindings.js';
import { dialect } from './dialect.js';

interface Form {
  readonly binder: Binder;
  /** By their number of rows. */
  readonly statements: Map<number, Sqlite.Statement>;
}

/** Inserts ranges of rows, and keeps the statement for each size of range. */
export class Inserter {
  private readonly forms = new Map<boolean, Form>();

  constructor(
    private readonly table: Table,
    private readonly columns: readonly TableColumn[],
    private readonly isUtf8: boolean,
  ) {}

  /** Returns SQLite's count of the changed rows. */
  insert(connection: Sqlite.Database, batch: Batch, from: number, to: number): number {
    const { table, columns, forms } = this;
    const isHuge = hasHugeCell(batch);
    if (!forms.has(isHuge))
      forms.set(isHuge, {
        binder: new Binder(columns, { isUtf8: this.isUtf8, isView: table.isView }, isHuge),
        statements: new Map(),
      });
    const { binder, statements } = forms.get(isHuge)!;
    const rows = to - from;
    if (!statements.has(rows))
      statements.set(
        rows,
        connection.prepare(`${dialect.insertInto(table, columns)} ${binder.rowsSql(rows)}`),
      );
    return statements.get(rows)!.run(...binder.parameters(batch, from, to)).changes;
  }
}
