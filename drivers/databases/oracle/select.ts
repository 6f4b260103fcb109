import type OracleDb from 'oracledb';
import { BatchBuilder } from '../../../lib/core/batch-builder.js';
import type { Batch } from '../../../lib/core/batch.js';
import type { Query, Selection } from '../../../lib/core/contracts/database.js';
import type { SourceColumn } from '../../../lib/core/contracts/source.js';
import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { quoted, WindlassError } from '../../../lib/core/errors.js';
import { firstRepeated } from '../../../lib/core/names.js';
import { withMissingTable } from './errors.js';
import { decoderOf, describedDeclaration, exactQuery, isLob } from './fields.js';
import { displayName } from './names.js';
import { isUnicode } from './charset.js';
import type { Session } from './session.js';
import { columnOf, UNKNOWN } from './types.js';

/** A fetch is sized by the rows of the last one, to bring about this much. */
const FETCH_BYTES = 1024 * 1024;
const FIRST_ROWS = 8;
const MOST_ROWS = 10_000;

/** The size of one LOB says little about the next. */
const MOST_LOB_ROWS = 100;

/** The server runs DDL as it parses it, and the library holds back only some kinds, not RENAME or PURGE. */
const QUERY_START = /^(?:[\s(]|--[^\n]*\n|\/\*(?:(?!\*\/).)*\*\/)*(?:select|with)\b/is;

export async function select(session: Session, query: Query): Promise<Selection> {
  const { label, charset } = session;
  // This runs nothing, and finds a wrong condition before any target is touched.
  const { metaData } = QUERY_START.test(query.sql)
    ? await session
        .call((connection) => connection.getStatementInfo(query.sql))
        .catch((error: unknown) => {
          throw withMissingTable(error, label, query.sql);
        })
    : {};
  if (!metaData?.length) throw new WindlassError('USAGE', `${label}: the query must be a SELECT`);
  const names = metaData.map(({ name }) => name);
  const columns = metaData.map((field, at) => ({
    ...(query.columns?.[at] ?? columnOf(field.name, describedDeclaration(field), charset)),
    name: displayName(field.name),
  }));
  const unreadable = columns.find(({ storage }) => storage === UNKNOWN);
  if (unreadable) {
    const message = `${label}: column ${quoted(unreadable.name)} is of the type ${unreadable.declaration}, which cannot be read; leave it out, or convert it in a query`;
    throw new WindlassError('USAGE', message, { column: unreadable.name });
  }
  const statement = firstRepeated(names) === undefined ? exactQuery(query.sql, columns, names) : query.sql;
  return {
    columns: columns.map(asSource),
    statement,
    batches: batchesOf(session, { ...query, sql: statement }, columns),
  };
}

/** Numbers lack trailing zeros and times have too many, so only text, bytes and floats arrive in canonical form. */
function asSource({ validate: _onlyForWriting, maxBytes: _likewise, ...column }: TableColumn): SourceColumn {
  const isCanonical = ['TEXT', 'BINARY', 'FLOAT', 'DOUBLE'].includes(column.type);
  return { ...column, cells: isCanonical ? 'canonical' : 'unchecked' };
}

async function* batchesOf(
  session: Session,
  { sql, origin, cursorRows }: Query,
  columns: readonly TableColumn[],
): AsyncGenerator<Batch> {
  const decoders = columns.map((_, at) => decoderOf(columns, at));
  // Such a column cannot store U+FFFD, so one in its text stands for bytes that the server could not convert.
  const mayBeUnconvertible = columns.map(
    ({ storage }) => !isUnicode(session) && /^(?:CHAR|VARCHAR2|CLOB|LONG)$/.test(storage),
  );
  const mostRows = columns.some(isLob) ? MOST_LOB_ROWS : MOST_ROWS;
  const builder = new BatchBuilder(origin, columns.length);
  const result = await session.run(sql, {}, { resultSet: true, prefetchRows: 0 });
  const cursor = result.resultSet as OracleDb.ResultSet<unknown[]>;
  let count = 0;

  for (let wanted = cursorRows ?? FIRST_ROWS; ;) {
    const rows = await session.call(() => cursor.getRows(wanted));
    if (rows.length === 0) break;
    let size = 0;
    for (const row of rows) {
      for (let at = 0; at < decoders.length; at++) {
        const text = decoders[at]!(row);
        builder.add(text);
        size += 8 + (text?.length ?? 0);
        if (mayBeUnconvertible[at] && text?.includes('\uFFFD')) {
          const reason = `has bytes that are no character of ${session.charset}`;
          builder.refuse({ code: 'BAD_VALUE', column: columns[at]!.name, value: text, reason });
        }
      }
      builder.endRow(++count);
      if (builder.full || builder.rows === cursorRows) yield builder.take();
    }
    wanted = cursorRows ?? Math.min(Math.ceil((FETCH_BYTES * rows.length) / size), 8 * wanted, mostRows);
  }
  await session.call(() => cursor.close());
  if (builder.rows > 0) yield builder.take();
}
