import type { Context } from '../core/contracts/context.js';
import type { Database } from '../core/contracts/database.js';
import type { Endpoint } from '../endpoints/endpoint.js';
import { inPart, WindlassError } from '../core/errors.js';
import type { SourceOptions } from '../core/options/definitions.js';
import { following } from '../endpoints/tables/following.js';
import { connectTo, type TableEndpoint } from '../endpoints/tables/table-endpoint.js';
import { Lender } from './lent-connection.js';
import { feeds, type JobStep, targetsOf } from './steps.js';

type TableLocation = Extract<Endpoint, { kind: 'table' }>;

/** For each database that a job's importers read, one connection that keeps them all at one moment. */
export class Snapshots {
  private readonly job: Context;
  private readonly held: Database[] = [];
  private readonly joiners = new Map<string, (own: TableEndpoint) => TableEndpoint['connect']>();

  constructor(job: Context) {
    this.job = job;
  }

  /** The source, reading from its database's snapshot once that has been taken. */
  readonly joining = (endpoint: Endpoint): Endpoint => {
    if (endpoint.kind !== 'table') return endpoint;
    const connect: TableEndpoint['connect'] = (options, context) =>
      (this.joiners.get(endpoint.database)?.(endpoint) ?? endpoint.connect)(options, context);
    return { ...endpoint, connect };
  };

  async take(steps: readonly JobStep[]): Promise<void> {
    const readers = new Map<string, JobStep[]>();
    for (const step of steps) {
      if (step.source.kind === 'table')
        readers.set(step.source.database, [...(readers.get(step.source.database) ?? []), step]);
    }
    for (const group of readers.values()) await this.takeFor(group);
  }

  /** Comes once every source has been read, as a target may need their locks. It never fails. */
  async release(): Promise<void> {
    await Promise.all(this.held.map((database) => database.close()));
  }

  private async takeFor(steps: readonly JobStep[]): Promise<void> {
    const first = steps[0]!.source as TableLocation;
    const label = first.label.split('#')[0]!;
    const lender = new Lender(this.job);
    const database = await connectTo({ ...first, label }, 'read', optionsOf(steps[0]!), lender);
    this.held.push(database);
    // A table that was emptied or rewritten after the snapshot would seem to have no rows in it.
    for (const { source } of steps) await lock(database, source as TableLocation);
    const snapshot = await database.exportSnapshot?.();
    if (snapshot !== undefined) {
      this.joiners.set(first.database, (own) => following(own, snapshot).connect);
    } else if (!database.keepsSnapshot) {
      this.job.warn(`${label} gives no snapshot, so each of its tables is read at its own moment`);
      await database.close();
    } else if (new Set(steps.map((step) => optionsOf(step).zone)).size > 1) {
      throw new WindlassError(
        'USAGE',
        `the importers of ${label} share one connection, so they need one zone`,
      );
    } else {
      this.joiners.set(first.database, (own) => (_, context) => lender.lend(database, own.label, context));
    }
  }
}

/** With commits one by one, a transfer would wait for the snapshot's locks, or its rows would go unseen. */
export function refuseWritingRead(steps: readonly JobStep[]): void {
  const readers = steps.map((step) => ({ ...step, inputs: [] }));
  for (const writer of steps) {
    const reader = readers.find((step) =>
      targetsOf(writer).some(
        (target) =>
          target.kind === 'table' &&
          step.source.kind === 'table' &&
          (target.locksWholeDatabase ? target.database === step.source.database : feeds(target, step)),
      ),
    );
    if (!reader) continue;
    const message = `it writes where ${reader.name} reads from the snapshot, which needs commit: together`;
    throw inPart(`transfer ${writer.name}`, new WindlassError('USAGE', message));
  }
}

function optionsOf({ source, options }: JobStep): SourceOptions {
  return { ...source.in, ...options.in };
}

/** Opens the read transaction, and takes the table's lock in it. The query is described, and not run. */
async function lock(database: Database, { table: name, label }: TableLocation): Promise<void> {
  const table = name && (await database.findTable(name));
  const { dialect } = database;
  const sql = table ? dialect.limit('SELECT 1 AS one FROM ?', 1).replace('?', () => table.sql) : dialect.ping;
  await database.select({ sql, origin: { name: label, unit: 'row' } });
}
