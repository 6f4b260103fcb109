import type { ListedTable } from '../../../lib/core/contracts/database.js';
import { typeArguments } from '../../../lib/core/contracts/sql.js';
import type { NewColumn } from '../../../lib/core/contracts/table.js';
import { quoted, WindlassError } from '../../../lib/core/errors.js';
import { firstRepeated, nameFinder, type TableName } from '../../../lib/core/names.js';
import { declarationsOf } from './declarations.js';
import { hasPolicy, referencesTo, triggersOf } from './dependents.js';
import { emulatedType, withCheck } from './emulated-types.js';
import { type Names, qualified, displayName, swapCase, storedName } from './names.js';
import { isUnicode, CharsetChecker } from './charset.js';
import type { Session } from './session.js';
import type { OracleColumn, OracleTable } from './table.js';
import { columnOf, READ_ONLY, UNKNOWN } from './types.js';

const SCHEMAS = 'SELECT username FROM all_users WHERE upper(username) = upper(:name)';

const OBJECTS = `
  SELECT table_name, 'TABLE', num_rows, duration FROM all_tables WHERE owner = :owner AND upper(table_name) = upper(:name)
  UNION ALL SELECT view_name, 'VIEW', NULL, NULL FROM all_views WHERE owner = :owner AND upper(view_name) = upper(:name)`;

const SYNONYMS = `
  SELECT table_owner, table_name FROM all_synonyms
  WHERE owner IN (:owner, :other) AND synonym_name IN (:name, upper(:name)) AND db_link IS NULL
  ORDER BY decode(owner, 'PUBLIC', 1, 0)`;

const COLUMNS = `
  SELECT column_name, data_type, data_length, data_precision, data_scale, char_length, char_used, nullable,
    virtual_column, identity_column, default_on_null, collation
  FROM all_tab_cols WHERE owner = :owner AND table_name = :name AND hidden_column = 'NO' ORDER BY column_id`;

const CHECKS = `
  SELECT search_condition_vc FROM all_constraints
  WHERE owner = :owner AND table_name = :name AND constraint_type = 'C' AND validated = 'VALIDATED'`;

const KEY = `
  SELECT c.column_name FROM all_constraints k
  JOIN all_cons_columns c ON c.owner = k.owner AND c.constraint_name = k.constraint_name
  WHERE k.owner = :owner AND k.table_name = :name AND k.constraint_type = 'P' ORDER BY c.position`;

const IDENTITY = `
  SELECT s.sequence_name, s.last_number FROM all_tab_identity_cols i
  JOIN all_sequences s ON s.sequence_owner = i.owner AND s.sequence_name = i.sequence_name
  WHERE i.owner = :owner AND i.table_name = :name AND s.increment_by > 0 AND s.cycle_flag = 'N'`;

const TABLES = String.raw`
  SELECT table_name FROM all_tables
  WHERE owner = :owner AND temporary = 'N' AND nested = 'NO' AND secondary = 'N' AND dropped = 'NO'
    AND nvl(iot_type, 'IOT') = 'IOT' AND table_name NOT LIKE 'WINDLASS\_%' ESCAPE '\'`;

const FOREIGN_KEYS = `
  SELECT f.table_name, k.table_name FROM all_constraints f
  JOIN all_constraints k ON k.owner = f.r_owner AND k.constraint_name = f.r_constraint_name
  WHERE f.owner = :owner AND f.r_owner = :owner AND f.constraint_type = 'R'`;

/** The collations that compare exactly. Those that follow the session do, since its settings are binary. */
const EXACT_COLLATION = /^(?:BINARY|USING_NLS_COMP|USING_NLS_SORT(?:_CS)?)$/;

type ObjectRow = [name: string, kind: string, rows: string | null, duration: string | null];
type ColumnRow = [
  name: string,
  type: string,
  bytes: string,
  precision: string | null,
  scale: string | null,
  length: string,
  unit: string | null,
  nullable: string,
  virtual: string,
  identity: string,
  defaultsNull: string,
  collation?: string | null,
];

export async function findTable(
  session: Session,
  wanted: TableName,
  writes: boolean,
): Promise<OracleTable | undefined> {
  const given = { owner: await findSchema(session, wanted.schema), name: wanted.name };
  const direct = await findObject(session, given);
  const found = direct ?? (await behindSynonym(session, given, !wanted.schema));
  if (!found) return undefined;
  const { names, row } = found;
  const [, kind, rows, duration] = row;
  const table = {
    name: displayName(names.name),
    names,
    sql: qualified(names.owner, names.name),
    columns: await columnsOf(session, names),
    key: (await session.rows<[string]>(KEY, names)).flat().map(swapCase),
    isView: kind === 'VIEW',
    estimatedRows: Number(rows),
    // A policy may also be on the synonym.
    hasRowSecurity:
      (await hasPolicy(session, names, kind === 'VIEW')) ||
      (!direct && (await hasPolicy(session, { ...given, name: storedName(given.name) }))),
  };
  if (!writes) return table;
  if (duration !== null)
    throw new WindlassError(
      'UNSAFE',
      `${session.label} is a temporary table, whose rows end with the connection`,
    );
  const triggers = await triggersOf(session, names);
  return {
    ...table,
    triggers,
    hasTriggers: triggers.length > 0,
    references: await referencesTo(session, names),
  };
}

export async function designTable(
  session: Session,
  { schema, name }: TableName,
  columns: readonly NewColumn[],
): Promise<Omit<OracleTable, 'key'>> {
  const names = [name, ...columns.map((column) => column.name)];
  const loss = isUnicode(session) ? undefined : await new CharsetChecker(session).firstLoss(names);
  if (loss)
    throw new WindlassError(
      'USAGE',
      `${session.label}: the name ${quoted(names[loss.index]!)} ${loss.reason}`,
    );
  const declarations = declarationsOf(columns);
  const stored = { owner: await findSchema(session, schema), name: storedName(name) };
  return {
    name,
    names: stored,
    sql: qualified(stored.owner, stored.name),
    columns: columns.map((column, at) =>
      columnOf(displayName(column.name), declarations[at]!, session.charset),
    ),
  };
}

export async function listTables(session: Session, schema: string | undefined): Promise<ListedTable[]> {
  const owner = await findSchema(session, schema);
  const keys = await session.rows<[string, string]>(FOREIGN_KEYS, { owner });
  const names = (await session.rows<[string]>(TABLES, { owner })).flat();
  // Beside "t", T keeps its own spelling.
  const nameOf = (name: string): string => (names.includes(displayName(name)) ? name : displayName(name));
  return names.map((name) => ({
    name: nameOf(name),
    parents: keys.filter(([child]) => child === name).map(([, parent]) => nameOf(parent)),
  }));
}

async function findSchema(session: Session, name: string | undefined): Promise<string> {
  if (name === undefined) return session.schema;
  const names = (await session.rows<[string]>(SCHEMAS, { name })).flat();
  const found = names[nameFinder(names)(name)];
  if (found === undefined) throw new WindlassError('NOT_FOUND', `${session.label}: there is no such schema`);
  return found;
}

async function findObject(
  session: Session,
  wanted: Names,
): Promise<{ names: Names; row: ObjectRow } | undefined> {
  const rows = await session.rows<ObjectRow>(OBJECTS, wanted);
  const row = rows[nameFinder(rows.map(([name]) => name))(wanted.name)];
  return row && { names: { owner: wanted.owner, name: row[0] }, row };
}

async function behindSynonym(
  session: Session,
  wanted: Names,
  mayBePublic: boolean,
): ReturnType<typeof findObject> {
  const [target] = await session.rows<[string, string]>(SYNONYMS, {
    ...wanted,
    other: mayBePublic ? 'PUBLIC' : null,
  });
  return target && findObject(session, { owner: target[0], name: target[1] });
}

async function columnsOf(session: Session, names: Names): Promise<OracleColumn[]> {
  const checks = (await session.rows<[string]>(CHECKS, names)).flat();
  const rows = await session.rows<ColumnRow>(COLUMNS, names);
  const duplicate = firstRepeated(rows.map(([name]) => displayName(name)));
  if (duplicate !== undefined) {
    const message = `${session.label} has a column ${quoted(duplicate)} in both upper and lower case; a query or a view can rename one`;
    throw new WindlassError('COLUMN_MISMATCH', message);
  }
  const hasIdentity = rows.some(([, , , , , , , , , identity]) => identity === 'YES');
  const [counter] = hasIdentity ? await session.rows<[name: string, next: string]>(IDENTITY, names) : [];
  // Only the owner is sure to have the rights to advance the sequence.
  const identitySequence =
    counter && names.owner === session.schema ? { owner: names.owner, name: counter[0] } : undefined;
  return rows.map((row) => {
    const [stored, , bytes, , , , , nullable, virtual, identity, defaultsNull, collation] = row;
    const name = swapCase(stored);
    const declaration = declarationOf(row);
    const emulated = checks
      .map((check) => withCheck(declaration, check))
      .find((it) => emulatedType(name, it));
    const column = columnOf(name, emulated ?? declaration, session.charset);
    const isReusable = !emulated && column.storage !== UNKNOWN && !READ_ONLY.has(column.storage);
    return {
      ...column,
      maxBytes: column.maxBytes && Number(bytes),
      native: isReusable ? { database: 'oracle', declaration } : undefined,
      nullable: nullable === 'N' ? false : undefined,
      computed: virtual === 'YES',
      isIdentity: identity === 'YES',
      ...(identity === 'YES' && { identitySequence, nextId: counter?.[1] }),
      ...(collation &&
        !emulated &&
        !EXACT_COLLATION.test(collation) && {
          collation,
          declaration: `${declaration} COLLATE ${collation}`,
        }),
      generatesIds: identity === 'YES' && defaultsNull === 'YES',
    };
  });
}

function declarationOf([, type, bytes, precision, scale, length, unit]: ColumnRow): string {
  switch (type) {
    case 'NUMBER':
      return scale === null ? type : type + typeArguments(Number(precision ?? 38), Number(scale));
    case 'FLOAT':
      return `${type}(${precision})`;
    case 'CHAR':
    case 'VARCHAR2':
      return `${type}(${length} ${unit === 'C' ? 'CHAR' : 'BYTE'})`;
    case 'NCHAR':
    case 'NVARCHAR2':
      return `${type}(${length})`;
    case 'RAW':
      return `${type}(${bytes})`;
    default:
      return type;
  }
}
