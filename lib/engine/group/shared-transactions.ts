import type { Context } from '../../core/contracts/context.js';
import { WindlassError } from '../../core/errors.js';
import type { Defaults, Endpoint } from '../../endpoints/endpoint.js';
import { SharedTransaction } from '../../endpoints/tables/shared-transaction.js';
import { connectTo, type TableEndpoint } from '../../endpoints/tables/table-endpoint.js';

/**
 * One transaction for each database that several targets of a group are in. Two transactions could wait for each
 * other through this process, where the server cannot see the deadlock.
 */
export class SharedTransactions {
  private readonly tables: readonly TableEndpoint[];
  /** For each database that is named in several ways, the first of its names. */
  private readonly aliases = new Map<string, string>();
  private readonly open = new Map<string, SharedTransaction>();

  constructor(
    targets: readonly Endpoint[],
    private readonly context: Context,
  ) {
    this.tables = targets.filter((target) => target.kind === 'table');
  }

  /** Asks the servers which URLs are one database. A server that does not answer is left for its transfer to report. */
  async findAliases(): Promise<void> {
    const distinct = [...new Map(this.tables.map((table) => [table.database, table])).values()];
    if (distinct.length < 2) return;
    const firsts = new Map<string, TableEndpoint>();
    for (const table of distinct) {
      const identity = await identityOf(table, this.context).catch(() => undefined);
      if (identity === undefined) continue;
      const first = firsts.get(identity) ?? table;
      firsts.set(identity, first);
      if (first.login !== table.login) {
        const message = `${first.label} and ${table.label} are in one database, so they need one account and the same parameters to commit together; use one resource for both`;
        throw new WindlassError('USAGE', message);
      }
      this.aliases.set(table.database, first.database);
    }
  }

  isSameDatabase(a: Endpoint, b: Endpoint): boolean {
    return a.kind === 'table' && b.kind === 'table' && this.databaseOf(a) === this.databaseOf(b);
  }

  /** The target as a part of its database's transaction, if that is shared. A dry run only checks that it could be. */
  join(target: Endpoint, isDry: boolean): Endpoint {
    if (target.kind !== 'table') return target;
    const database = this.databaseOf(target);
    if (!target.isShared && this.tables.filter((table) => this.databaseOf(table) === database).length < 2)
      return target;
    if (!isDry && !this.open.has(database)) this.open.set(database, new SharedTransaction(this.context));
    return { ...target, database, isShared: true, shared: this.open.get(database) };
  }

  /** Moves the staged rows into their tables. It takes locks that last until the commit. */
  async publish(): Promise<void> {
    const publishing = [...this.open.values()].map((transaction) => transaction.publish());
    await Promise.all(publishing.map((each) => each.catch((error: unknown) => this.context.fail(error))));
    this.context.signal.throwIfAborted();
  }

  /** Databases go before files, as a deferred constraint may still refuse them, and the loads of each stay together. */
  inCommitOrder<Item extends { readonly target: Endpoint }>(items: readonly Item[]): Item[] {
    const databases = items.map(({ target }) => (target.kind === 'table' ? target.database : undefined));
    const order = [...new Set(databases.filter((database) => database !== undefined)), undefined];
    return order.flatMap((database) => items.filter((_item, at) => databases[at] === database));
  }

  /** Rolls back what has not committed. It never fails. */
  async close(): Promise<void> {
    await Promise.all([...this.open.values()].map((transaction) => transaction.close()));
  }

  private databaseOf({ database }: TableEndpoint): string {
    return this.aliases.get(database) ?? database;
  }
}

async function identityOf(table: TableEndpoint & Defaults, context: Context): Promise<string | undefined> {
  const database = await connectTo(table, 'read', { ...table.out }, context);
  try {
    return await database.identity?.();
  } finally {
    await database.close();
  }
}
