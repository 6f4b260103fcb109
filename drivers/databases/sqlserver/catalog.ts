import type { ListedTable } from '../../../lib/core/contracts/database.js';
import type {
  Table,
  TableColumn,
  Trigger,
  TriggerEvent,
  NewColumn,
} from '../../../lib/core/contracts/table.js';
import { quoted, WindlassError } from '../../../lib/core/errors.js';
import { nameFinder, type TableName } from '../../../lib/core/names.js';
import { declarationsOf } from './declarations.js';
import { bracketed, type CatalogTable } from './dialect.js';
import { serverError } from './errors.js';
import { asBit, isFiltered, mayOnDatabase, mayOnObject } from './permissions.js';
import type { Session } from './session.js';
import { columnOf } from './types.js';
import { noTrailingSpace, noTrailingZero } from './validators.js';

const SCHEMAS = `
  SELECT name, coalesce(@p0, SCHEMA_NAME()) FROM sys.schemas WHERE lower(name) = lower(coalesce(@p0, SCHEMA_NAME()))`;

const SEES_CATALOG = mayOnDatabase('VIEW DEFINITION');

const MAY_RESEED = `IS_MEMBER('db_owner') = 1 OR IS_MEMBER('db_ddladmin') = 1
  OR HAS_PERMS_BY_NAME(QUOTENAME(SCHEMA_NAME(o.schema_id)), 'SCHEMA', 'CONTROL') = 1`;

/** The server says that a key points at the table, and the account sees none that does. */
const HAS_HIDDEN_CHILD = `OBJECTPROPERTY(o.object_id, 'TableHasForeignRef') = 1
  AND NOT EXISTS (SELECT 1 FROM sys.foreign_keys k WHERE k.referenced_object_id = o.object_id)`;

/** TRUNCATE ignores security policies, so it is used only by an account that would see one. */
const TABLES = `
  SELECT name, ${asBit("type = 'V'")},
    (SELECT sum(p.rows) FROM sys.partitions p WHERE p.object_id = o.object_id AND p.index_id < 2),
    (SELECT count(*) FROM sys.triggers t WHERE t.parent_id = o.object_id AND t.is_disabled = 0),
    ${asBit("OBJECTPROPERTY(o.object_id, 'TableIsMemoryOptimized') = 1")},
    ${asBit(isFiltered('o.object_id'))},
    ${asBit(`NOT ${mayOnObject('SELECT', 'o.object_id')}`)},
    ${asBit(`NOT (${mayOnObject('ALTER', 'o.object_id')} AND ${SEES_CATALOG})`)},
    ${asBit(HAS_HIDDEN_CHILD)}, ${asBit(MAY_RESEED)}
  FROM sys.objects o WHERE type IN ('U', 'V') AND schema_id = SCHEMA_ID(@p0) AND lower(name) = lower(@p1)`;

const SYNONYMS = `
  SELECT name, PARSENAME(base_object_name, 2), PARSENAME(base_object_name, 1), base_object_name,
    ${asBit('PARSENAME(base_object_name, 4) IS NULL AND coalesce(PARSENAME(base_object_name, 3), DB_NAME()) = DB_NAME()')}
  FROM sys.synonyms WHERE schema_id = SCHEMA_ID(@p0) AND lower(name) = lower(@p1)`;

const TRIGGERS = `
  SELECT t.name, lower(e.type_desc) FROM sys.triggers t JOIN sys.trigger_events e ON e.object_id = t.object_id
  WHERE t.parent_id = OBJECT_ID(@p0) AND t.is_disabled = 0 ORDER BY t.name`;

const NEXT_ID = `
  SELECT CONVERT(varchar(50), coalesce(CONVERT(decimal(38), last_value) + CONVERT(decimal(38), increment_value),
    CONVERT(decimal(38), seed_value)))
  FROM sys.identity_columns WHERE object_id = OBJECT_ID(@p0) AND CONVERT(decimal(38), increment_value) > 0`;

/** An alias type is replaced by its base type, which tempdb also knows. */
const COLUMNS = `
  SELECT name, TYPE_NAME(IIF(user_type_id < 256 OR system_type_id = 240, user_type_id, system_type_id)),
    max_length, [precision], scale, collation_name, is_nullable, is_identity,
    CONVERT(bit, IIF(is_computed = 1 OR is_column_set = 1 OR generated_always_type > 0, 1, 0)), is_ansi_padded
  FROM sys.columns WHERE object_id = OBJECT_ID(@p0) AND is_hidden = 0 ORDER BY column_id`;

const KEY = `
  SELECT COL_NAME(c.object_id, c.column_id)
  FROM sys.indexes i JOIN sys.index_columns c ON c.object_id = i.object_id AND c.index_id = i.index_id
  WHERE i.object_id = OBJECT_ID(@p0) AND i.is_primary_key = 1 AND c.key_ordinal > 0 ORDER BY c.key_ordinal`;

const REFERENCES = `
  SELECT SCHEMA_NAME(schema_id), OBJECT_NAME(parent_object_id), delete_referential_action,
    ${asBit(`NOT ${mayOnObject('SELECT', 'k.parent_object_id')} OR ${isFiltered('k.parent_object_id')}`)}
  FROM sys.foreign_keys k
  WHERE referenced_object_id = OBJECT_ID(@p0) AND parent_object_id <> referenced_object_id`;

const RESULT = `
  SELECT name, system_type_name, collation_name, error_message, error_number
  FROM sys.dm_exec_describe_first_result_set(@p0, NULL, 0) ORDER BY column_ordinal`;

type TableRow = [
  name: string,
  isView: boolean,
  rows: string | null,
  triggers: number,
  isInMemory: boolean,
  hasRowSecurity: boolean,
  isUnreadable: boolean,
  mustDelete: boolean,
  hasHiddenChild: boolean,
  mayReseed: boolean,
];
type SynonymRow = [name: string, schema: string | null, table: string, base: string, isLocal: boolean];
type ColumnRow = [
  name: string,
  type: string,
  bytes: number,
  precision: number,
  scale: number,
  collation: string | null,
  nullable: boolean,
  isIdentity: boolean,
  computed: boolean,
  isPadded?: boolean,
];
type ResultRow = [
  name: string | null,
  type: string | null,
  collation: string | null,
  error: string | null,
  number: number,
];

export async function findTable(
  session: Session,
  wanted: TableName,
  followsSynonyms = true,
): Promise<CatalogTable | undefined> {
  const own = await findSchema(session, wanted.schema);
  // The server, too, looks in dbo after the user's own schema.
  for (const schema of new Set(wanted.schema === undefined ? [own, 'dbo'] : [own])) {
    const table =
      (await tableIn(session, schema, wanted.name)) ??
      (followsSynonyms ? await behindSynonym(session, schema, wanted.name) : undefined);
    if (table) return table;
  }
  return undefined;
}

export async function designTable(
  session: Session,
  { schema, name }: TableName,
  columns: readonly NewColumn[],
): Promise<Omit<Table, 'key'>> {
  return {
    name,
    sql: qualified(await findSchema(session, schema), name),
    columns: declarationsOf(columns).map((declaration, at) => columnOf(columns[at]!.name, declaration)),
  };
}

/** The server compiles the query without running it. */
export async function describeQuery(session: Session, sql: string): Promise<TableColumn[]> {
  const rows = await session.rows<ResultRow>(RESULT, sql);
  if (rows.length === 0) throw new WindlassError('COLUMN_MISMATCH', `${session.label} has no columns`);
  return rows.map(([given, type, collation, error, number], at) => {
    if (error !== null)
      throw serverError(session.label, Object.assign(new Error(error), { number: number ?? 0 }));
    const name = given ?? `column${at + 1}`;
    if (type === null || type === 'sql_variant') {
      const message = `${session.label}: column ${quoted(name)} has a type that cannot be read exactly; CAST it in a query`;
      throw new WindlassError('COLUMN_MISMATCH', message, { column: name });
    }
    return nativeColumn(name, type, collation);
  });
}

async function tableIn(session: Session, schema: string, wanted: string): Promise<CatalogTable | undefined> {
  const tables = await session.rows<TableRow>(TABLES, schema, wanted);
  const found = tables[nameFinder(tables.map(([name]) => name))(wanted)];
  if (!found) return undefined;
  const [
    name,
    isView,
    rows,
    triggers,
    isInMemory,
    hasRowSecurity,
    isUnreadable,
    mustDelete,
    hasHiddenChild,
    mayReseed,
  ] = found;
  const sql = qualified(schema, name);
  const columns = await session.rows<ColumnRow>(COLUMNS, sql);
  const references = await session.rows<[string, string, number, boolean]>(REFERENCES, sql);
  const identity = isView ? undefined : columns.find(([, , , , , , , isIdentity]) => isIdentity)?.[0];
  const [nextId] = identity === undefined ? [] : (await session.rows<[string]>(NEXT_ID, sql)).flat();
  return {
    sql,
    name,
    schema,
    isView,
    exists: true,
    columns: columns
      .map(catalogColumn)
      .map((column) => (column.name === identity ? { ...column, nextId, insertOnly: true } : column)),
    identity,
    key: (await session.rows<[string]>(KEY, sql)).flat(),
    hasTriggers: triggers > 0,
    triggers: triggers > 0 ? await triggersOf(session, sql) : [],
    estimatedRows: Number(rows),
    references: references.map(([owner, child, action, hidesRows]) => ({
      child: qualified(owner, child),
      cascades: action !== 0,
      hidesRows,
    })),
    isInMemory,
    hasRowSecurity,
    isUnreadable,
    mustDelete,
    mayHideReferences: hasHiddenChild,
    mayReseed,
  };
}

async function behindSynonym(
  session: Session,
  schema: string,
  wanted: string,
): Promise<CatalogTable | undefined> {
  const synonyms = await session.rows<SynonymRow>(SYNONYMS, schema, wanted);
  const found = synonyms[nameFinder(synonyms.map(([name]) => name))(wanted)];
  if (!found) return undefined;
  const [name, baseSchema, baseName, base, isLocal] = found;
  const table =
    isLocal && (await findTable(session, { schema: baseSchema ?? undefined, name: baseName }, false));
  if (table) return { ...table, name };
  const problem = isLocal
    ? 'which is no table that this account has a right on'
    : "which is in another database; put that database's name in the URL";
  throw new WindlassError('NOT_FOUND', `${session.label} is a synonym for ${base}, ${problem}`);
}

async function triggersOf(session: Session, table: string): Promise<Trigger[]> {
  const events = new Map<string, TriggerEvent[]>();
  for (const [name, event] of await session.rows<[string, TriggerEvent]>(TRIGGERS, table))
    events.set(name, [...(events.get(name) ?? []), event]);
  return [...events].map(([name, own]) => ({ name, events: own }));
}

function catalogColumn(row: ColumnRow): TableColumn {
  const [name, type, bytes, , , collation, nullable, , computed, isPadded] = row;
  // A column made under ANSI_PADDING OFF drops trailing spaces or zero bytes, unless it is padded or `max`.
  const trims =
    isPadded === false && bytes > 0 && (type.startsWith('var') || (type === 'binary' && nullable));
  return {
    ...nativeColumn(name, type + argumentsOf(row), collation),
    ...(trims && { validate: type === 'varchar' ? noTrailingSpace : noTrailingZero }),
    nullable: nullable ? undefined : false,
    computed: computed || type === 'timestamp',
  };
}

function argumentsOf([, type, bytes, precision, scale]: ColumnRow): string {
  if (/^(?:n?(?:var)?char|(?:var)?binary)$/.test(type))
    return `(${bytes < 0 ? 'max' : bytes / (type.startsWith('n') ? 2 : 1)})`;
  if (type === 'decimal' || type === 'numeric') return `(${precision},${scale})`;
  return /^(?:time|datetime2|datetimeoffset)$/.test(type) ? `(${scale})` : '';
}

/** A `timestamp` is a row version, whose copy is plain bytes. */
function nativeColumn(name: string, type: string, collation: string | null): TableColumn {
  const declaration = type === 'timestamp' ? 'binary(8)' : type + (collation ? ` COLLATE ${collation}` : '');
  return { ...columnOf(name, declaration), native: { database: 'sqlserver', declaration } };
}

export async function findSchema(session: Session, wanted: string | undefined): Promise<string> {
  const rows = await session.rows<[string, string]>(SCHEMAS, wanted ?? null);
  const found = rows[0] && rows[nameFinder(rows.map(([name]) => name))(rows[0][1])];
  if (!found) throw new WindlassError('NOT_FOUND', `${session.label}: there is no such schema`);
  return found[0];
}

function qualified(schema: string, name: string): string {
  return `${bracketed(schema)}.${bracketed(name)}`;
}

const LIST_TABLES = 'SELECT name FROM sys.tables WHERE schema_id = SCHEMA_ID(@p0) AND is_ms_shipped = 0';

const FOREIGN_KEYS = `
  SELECT OBJECT_NAME(k.parent_object_id), parent.name
  FROM sys.foreign_keys k JOIN sys.tables parent ON parent.object_id = k.referenced_object_id
  WHERE k.schema_id = SCHEMA_ID(@p0) AND parent.schema_id = k.schema_id`;

export async function listTables(session: Session, wanted: string | undefined): Promise<ListedTable[]> {
  const schema = await findSchema(session, wanted);
  const keys = await session.rows<[child: string, parent: string]>(FOREIGN_KEYS, schema);
  const names = (await session.rows<[string]>(LIST_TABLES, schema)).flat();
  return names.map((name) => ({ name, parents: keys.flatMap((key) => (key[0] === name ? [key[1]] : [])) }));
}
