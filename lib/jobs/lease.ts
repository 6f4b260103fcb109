import type { Batch } from '../core/batch.js';
import type { Database, Query, Selection } from '../core/contracts/database.js';
import { WindlassError } from '../core/errors.js';

/** These calls leave nothing in a session that ending its transaction would not undo. */
const LEAVES_NOTHING = new Set<string>([
  'findTable',
  'designTable',
  'identity',
  'select',
  'firstRow',
] satisfies (keyof Database)[]);

type SynchronousMethod = {
  [Name in keyof Database]-?: NonNullable<Database[Name]> extends (...given: never[]) => infer Result
    ? Result extends Promise<unknown>
      ? never
      : Name
    : never;
}[keyof Database];

/** These send nothing to the server. A loader runs only in a transaction, which `execute` begins. */
const SYNCHRONOUS: Record<SynchronousMethod, true> = {
  plainColumn: true,
  loader: true,
  skippingLoader: true,
};

/**
 * One transfer's view of a connection. Closing it calls `release` once, and no later call reaches the connection. It is
 * clean if every call has succeeded and is known to leave nothing behind.
 */
export function leased(
  database: Database,
  label: string,
  release: (isClean: boolean) => Promise<void>,
): Database {
  let unfinished = 0;
  let isUsedUp = false;
  let closing: Promise<void> | undefined;

  function begin(): void {
    if (closing) throw new WindlassError('ABORTED', `${label} is closed`);
    unfinished++;
  }

  async function* watched(batches: AsyncIterable<Batch>): AsyncGenerator<Batch> {
    begin();
    yield* batches;
    unfinished--;
  }

  const calls = Object.entries(database).flatMap(([name, member]: [string, unknown]) => {
    if (typeof member !== 'function' || name in SYNCHRONOUS) return [];
    async function call(...given: unknown[]): Promise<unknown> {
      begin();
      isUsedUp ||= !LEAVES_NOTHING.has(name);
      const result: unknown = await Reflect.apply(member as () => unknown, database, given);
      unfinished--;
      return result;
    }
    return [[name, call]];
  });
  const own = { ...database, ...Object.fromEntries(calls) } as Database;
  return {
    ...own,
    async findTable(name, options) {
      const table = await own.findTable(name, options);
      // Like a query, a view may call a function that sets a variable or takes a lock.
      isUsedUp ||= table?.isView === true;
      return table;
    },
    async commit(sql) {
      await own.commit(sql);
      if (database.reuse?.followsCommit) isUsedUp = false;
    },
    async select(query: Query): Promise<Selection> {
      const selection = await own.select(query);
      return { ...selection, batches: watched(selection.batches) };
    },
    close: () => (closing ??= release(unfinished === 0 && !isUsedUp)),
  };
}
