import type { DivisionRequest, TableDivision } from '../../../lib/core/contracts/table-division.js';
import type { TableColumn } from '../../../lib/core/contracts/table.js';
import { numberOf } from './errors.js';
import { quoteStored } from './names.js';
import type { Session } from './session.js';
import type { OracleTable } from './table.js';

const PARTITIONS = `
  SELECT partition_name FROM all_tab_partitions WHERE table_owner = :owner AND table_name = :name
  ORDER BY partition_position`;

/** What the server says of a package that the user may not run. */
const NO_SUCH_FUNCTION = 904;

/** Each partition is a split. Any other table is divided by key range. */
export async function divide(session: Session, { table, byColumn }: DivisionRequest): Promise<TableDivision> {
  const { names }: OracleTable = table;
  const partitions = byColumn ? [] : (await session.rows<[string]>(PARTITIONS, names)).flat();
  if (partitions.length < 2) return { literalOf };
  return { splits: partitions.map((name) => ({ from: `${table.sql} PARTITION (${quoteStored(name)})` })) };
}

/** The system change number, or nothing for a user who could not read as of one. */
export async function currentSnapshot(session: Session): Promise<string | undefined> {
  try {
    return (await session.rows<[string]>('SELECT DBMS_FLASHBACK.GET_SYSTEM_CHANGE_NUMBER FROM dual'))[0]![0];
  } catch (error) {
    if (numberOf(error) !== NO_SUCH_FUNCTION) throw error;
    return undefined;
  }
}

export async function readAsOf(session: Session, snapshot: string): Promise<void> {
  await session.run('BEGIN DBMS_FLASHBACK.ENABLE_AT_SYSTEM_CHANGE_NUMBER(TO_NUMBER(:snapshot)); END;', {
    snapshot,
  });
}

function literalOf(value: string, { type, storage }: TableColumn): string | undefined {
  if (storage === 'NUMBER') return value;
  if (storage === 'CHAR' || storage === 'VARCHAR2') return `'''' || REPLACE(${value}, '''', '''''') || ''''`;
  if (storage !== 'DATE' && (storage !== 'TIMESTAMP' || type !== 'DATETIME')) return undefined;
  const format = `SYYYY-MM-DD HH24:MI:SS${storage === 'DATE' ? '' : '.FF9'}`;
  return `'TO_${storage}(''' || TO_CHAR(${value}, '${format}') || ''', ''${format}'')'`;
}
