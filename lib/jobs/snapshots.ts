import type { Context } from '../core/contracts/context.js';
import type { Database } from '../core/contracts/database.js';
import { WindlassError } from '../core/errors.js';
import type { SourceOptions } from '../core/options/definitions.js';
import type { Endpoint } from '../endpoints/endpoint.js';
import { joiningSnapshot } from '../endpoints/tables/join-snapshot.js';
import { connectTo, type TableEndpoint } from '../endpoints/tables/table-endpoint.js';
import { SharedConnection } from './shared-connection.js';

interface Importer {
  readonly source: TableEndpoint;
  readonly options: SourceOptions;
}

/** For each database that a job's importers read, one connection that keeps them all at one moment. */
export class Snapshots {
  /** By database. */
  private readonly importers = new Map<string, Importer[]>();
  private readonly connectors = new Map<string, (source: TableEndpoint) => TableEndpoint['connect']>();
  private readonly held: Database[] = [];

  /** The source, reading from its database's snapshot while that is held. */
  join(source: Endpoint, options: SourceOptions): Endpoint {
    if (source.kind !== 'table') return source;
    const { database } = source;
    this.importers.set(database, [...(this.importers.get(database) ?? []), { source, options }]);
    const connect: TableEndpoint['connect'] = (...given) =>
      (this.connectors.get(database)?.(source) ?? source.connect)(...given);
    return { ...source, connect };
  }

  async take(context: Context): Promise<void> {
    for (const importers of this.importers.values()) await this.takeFor(importers, context);
  }

  /** It never fails. */
  async release(): Promise<void> {
    this.connectors.clear();
    await Promise.all(this.held.splice(0).map((database) => database.close()));
  }

  private async takeFor(importers: readonly Importer[], context: Context): Promise<void> {
    const { source: first, options } = importers[0]!;
    const label = first.databaseLabel;
    const shared = new SharedConnection(context);
    const database = await connectTo({ ...first, label }, 'read', options, shared);
    this.held.push(database);
    // A table that was emptied or rewritten after the snapshot would seem to have no rows in it.
    for (const { source } of importers) await lock(database, source);

    const snapshot = await database.exportSnapshot?.();
    if (snapshot !== undefined) {
      this.connectors.set(first.database, (source) => joiningSnapshot(source, snapshot).connect);
    } else if (!database.keepsSnapshot) {
      context.warn(`${label} gives no snapshot, so each of its tables is read at its own moment`);
      await database.close();
    } else if (new Set(importers.map((importer) => importer.options.zone)).size > 1) {
      throw new WindlassError(
        'USAGE',
        `the importers of ${label} share one connection, so they need one zone`,
      );
    } else {
      this.connectors.set(
        first.database,
        (source) => (_, user) => shared.borrow(database, source.label, user),
      );
    }
  }
}

/** Opens the read transaction, and takes the table's lock in it. The query is described, and not run. */
async function lock(database: Database, { table: name, label }: TableEndpoint): Promise<void> {
  const table = name && (await database.findTable(name));
  const { dialect } = database;
  const sql = table ? dialect.limit('SELECT 1 AS one FROM ?', 1).replace('?', () => table.sql) : dialect.ping;
  await database.select({ sql, origin: { name: label, unit: 'row' } });
}
