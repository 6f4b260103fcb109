import type { QueryConfig } from 'pg';
import { doubleQuoted } from '../../../lib/core/contracts/sql.js';
import type {
  DivisionRequest,
  KeyRangeOptions,
  TableDivision,
  TableSplit,
} from '../../../lib/core/contracts/table-division.js';
import type { Session } from './session.js';

/** Before this version, each range of blocks would cost a scan of the whole table. */
const TID_RANGE_SCAN_VERSION = 140_000;

/** The table, its partitions and its child tables. */
const HIERARCHY = `
  WITH RECURSIVE family (id) AS (
    SELECT $1::regclass::oid UNION SELECT inhrelid FROM pg_catalog.pg_inherits JOIN family ON inhparent = id)
  SELECT nspname AS schema, relname AS name, id = $1::regclass AS "isRoot",
    relkind = 'p' OR amname IS NOT DISTINCT FROM 'heap' AS "hasBlocks",
    has_table_privilege(id, 'SELECT') AS "isReadable", row_security_active(id) AS "hasPolicies",
    coalesce(pg_relation_size(id) / current_setting('block_size')::int, 0)::float8 AS blocks
  FROM family JOIN pg_catalog.pg_class c ON c.oid = id JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
    LEFT JOIN pg_catalog.pg_am a ON a.oid = relam
  ORDER BY id`;

const SERVER = `SELECT current_setting('server_version_num')::int AS version, current_setting('block_size')::int AS "blockBytes"`;

/** A name in three parts, which would not find the table under an alias. */
const QUALIFIED_COLUMN = /\.\s*(?:"[^"]*"|[^\s.]+)\s*\./;

const UNORDERED = new Set(['JSON', 'FLOAT', 'DOUBLE']);

const KEY_RULES: KeyRangeOptions = {
  literalOf: (value, { type, storage }) =>
    UNORDERED.has(type) || (type === 'TEXT' && !/^(?:text|varchar|bpchar|name|enum|citext)$/.test(storage))
      ? undefined
      : `quote_literal(${value})`,
};

interface Relation {
  readonly schema: string;
  readonly name: string;
  readonly isRoot: boolean;
  readonly hasBlocks: boolean;
  readonly isReadable: boolean;
  readonly hasPolicies: boolean;
  readonly blocks: number;
}

interface PlanNode {
  readonly Schema?: string;
  readonly 'Relation Name'?: string;
  readonly Plans?: readonly PlanNode[];
}

/** Ranges of blocks, where the server can read them directly. */
export async function divide(session: Session, request: DivisionRequest): Promise<TableDivision> {
  const { table, where = '', byColumn, sizeOf } = request;
  const { version, blockBytes } = (await session.query<{ version: number; blockBytes: number }>(SERVER))
    .rows[0]!;
  if (byColumn || version < TID_RANGE_SCAN_VERSION) return KEY_RULES;
  const { rows } = await session.query<Relation>(HIERARCHY, [table.sql]);
  const hierarchy = rows.filter(({ isRoot }) => isRoot || table.ownRows === undefined);
  // A grant on some columns does not cover ctid.
  if (!hierarchy.every(({ hasBlocks, isRoot, isReadable }) => hasBlocks && (isReadable || !isRoot)))
    return KEY_RULES;

  const stepFor = (relations: readonly Relation[]): number =>
    Math.ceil(sizeOf(blockBytes * relations.reduce((sum, { blocks }) => sum + blocks, 0)) / blockBytes);
  // The parent's grants and policies apply only to a query on the parent.
  const needsParent =
    hierarchy.some(({ isReadable, hasPolicies }) => hasPolicies || !isReadable) ||
    QUALIFIED_COLUMN.test(where);
  if (hierarchy.length === 1 || needsParent) return { splits: blockRanges(hierarchy, stepFor(hierarchy)) };

  const relations = (await scannedRelations(session, request, hierarchy)).filter(({ blocks }) => blocks > 0);
  const step = stepFor(relations);
  const splits = relations.flatMap((relation) => {
    const from = `ONLY ${doubleQuoted(relation.schema)}.${doubleQuoted(relation.name)} AS ${doubleQuoted(table.name)}`;
    return blockRanges([relation], step).map((split) => ({ ...split, from }));
  });
  return { splits: splits.length > 0 ? splits : [{}] };
}

/** Ranges that each take about `step` blocks from the relations together. The last has no end. */
function blockRanges(relations: readonly Relation[], step: number): TableSplit[] {
  const splits: TableSplit[] = [];
  for (let start = 0; ;) {
    const left = relations.filter(({ blocks }) => blocks > start);
    const end = start + Math.ceil(step / left.length);
    const lower = `ctid >= '(${start},0)'`;
    if (!left.some(({ blocks }) => blocks > end)) return [...splits, { condition: lower }];
    splits.push({ condition: `${lower} AND ctid < '(${end},0)'` });
    start = end;
  }
}

/** The relations that the condition does not rule out, in the order in which one query would read them. */
async function scannedRelations(
  session: Session,
  { table, where = 'true' }: DivisionRequest,
  hierarchy: readonly Relation[],
): Promise<Relation[]> {
  const text = `EXPLAIN (VERBOSE, FORMAT JSON) SELECT ctid FROM ${table.sql} WHERE ${where}`;
  // A parallel plan would put the largest first.
  await session.query('SET LOCAL enable_parallel_append = off');
  const { rows } = await session.query<{ 'QUERY PLAN': [{ Plan: PlanNode }] }>({
    text,
    queryMode: 'extended',
  } as QueryConfig);
  const byName = new Map(hierarchy.map((relation) => [`${relation.schema}\0${relation.name}`, relation]));
  const relationsIn = (node: PlanNode): Relation[] => [
    ...[byName.get(`${node.Schema}\0${node['Relation Name']}`) ?? []].flat(),
    ...(node.Plans ?? []).flatMap(relationsIn),
  ];
  return [...new Set(relationsIn(rows[0]!['QUERY PLAN'][0].Plan))];
}
