import type { ConnectOptions, Query, Selection } from '../../../lib/core/contracts/database.js';
import type { SourceColumn } from '../../../lib/core/contracts/source.js';
import type { TableColumn } from '../../../lib/core/contracts/table.js';
import type { Batch } from '../../../lib/core/batch.js';
import { BatchBuilder } from '../../../lib/core/batch-builder.js';
import { isInteger } from '../../../lib/core/types.js';
import { LONG_TEXT } from './wire-types.js';
import { describeQuery } from './catalog.js';
import type { Cell } from './raw-connection.js';
import { checkMoneyBytes, resultColumnOf } from './results.js';
import type { Session } from './session.js';

const SNAPSHOT_IF_ALLOWED = `
  IF EXISTS (SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND snapshot_isolation_state = 1)
    SET TRANSACTION ISOLATION LEVEL SNAPSHOT`;

const HALF_A_CHARACTER = /\p{Surrogate}/u;

/** Opens the transaction of a connection's reads. It is never committed, so a query changes nothing. */
export async function beginReading(
  session: Session,
  { leader }: ConnectOptions,
  first: Query,
): Promise<void> {
  if (leader) await session.run({ sql: `SET LOCK_TIMEOUT ${1000 * leader.lockSeconds}` });
  // A query may reach into another database, which would refuse a snapshot.
  if (first.columns) await session.run({ sql: SNAPSHOT_IF_ALLOWED });
  await session.run({ sql: 'BEGIN TRANSACTION' });
}

export async function select(session: Session, query: Query): Promise<Selection> {
  // Describing also finds a wrong condition, before any target is touched.
  const described = await describeQuery(session, query.sql);
  if (described.some(({ storage }) => storage.endsWith('money'))) await checkMoneyBytes(session);
  return {
    columns: (query.columns ?? described).map(asSource),
    statement: query.sql,
    batches: batchesOf(session, query, described),
  };
}

function asSource({ validate: _onlyForWriting, ...column }: TableColumn): SourceColumn {
  const { type } = column;
  const isCanonical = isInteger(type) || ['BOOLEAN', 'FLOAT', 'DOUBLE', 'TEXT', 'BINARY'].includes(type);
  return { ...column, cells: isCanonical ? 'canonical' : 'unchecked' };
}

async function* batchesOf(
  session: Session,
  { sql, origin, cursorRows = Infinity }: Query,
  columns: readonly TableColumn[],
): AsyncGenerator<Batch> {
  const { waiter } = session.raw;
  const results = columns.map(resultColumnOf);
  const builder = new BatchBuilder(origin, columns.length);
  const ready: Batch[] = [];
  let count = 0;
  let ended = false;

  // Unlike a SELECT around the query, this leaves it its ORDER BY and its WITH clause.
  const shape = results.map(({ declaration }, at) => `c${at} ${declaration}`).join(', ');
  const request = session.raw.start(
    { sql: `EXEC sys.sp_executesql @p0 WITH RESULT SETS ((${shape}))`, parameters: [[LONG_TEXT, sql]] },
    (error) => {
      ended = true;
      if (error) waiter.fail(error);
      else waiter.wake();
    },
  );
  request.on('row', (cells: { value: Cell }[]) => {
    cells.forEach(({ value }, at) => {
      if (typeof value === 'string' && HALF_A_CHARACTER.test(value))
        builder.refuse({
          code: 'BAD_VALUE',
          column: columns[at]!.name,
          reason: 'has half of a surrogate pair',
        });
      builder.add(value === null ? null : results[at]!.text(value));
    });
    builder.endRow(++count);
    if (!builder.full && builder.rows < cursorRows) return;
    ready.push(builder.take());
    request.pause();
    waiter.wake();
  });

  for (;;) {
    if (waiter.failed) await session.await(waiter.sleep());
    const batch = ready.shift() ?? (ended && builder.rows > 0 ? builder.take() : undefined);
    if (ready.length === 0) request.resume();
    if (batch) yield batch;
    else if (ended) return;
    else await session.await(waiter.sleep());
  }
}
