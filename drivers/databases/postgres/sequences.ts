import type { Load, Step } from '../../../lib/core/contracts/dialect.js';
import { doubleQuoted } from '../../../lib/core/contracts/sql.js';
import type { Batch } from '../../../lib/core/batch.js';
import { isInteger } from '../../../lib/core/types.js';
import type { Session } from './session.js';
import type { Counter, PostgresColumn } from './table.js';

// A sequence does not follow explicit ids by itself. It is never moved back, as no rollback would undo that.

/** A `Counter` as JSON, or NULL, for a row of pg_attribute. */
export const COUNTER = `(
  SELECT json_build_object('oid', seqrelid::bigint, 'name', format('%I.%I', nspname, relname), 'role', quote_ident(current_user),
    'step', seqincrement::text, 'min', seqmin::text, 'max', seqmax::text,
    'maySelect', has_sequence_privilege(seqrelid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE'),
    'mayUse', has_sequence_privilege(seqrelid, 'USAGE'), 'mayUpdate', has_sequence_privilege(seqrelid, 'UPDATE'),
    'seesIds', has_column_privilege(attrelid, attnum, 'SELECT') AND NOT row_security_active(attrelid))
  FROM pg_catalog.pg_sequence JOIN pg_catalog.pg_class s ON s.oid = seqrelid
    JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
  WHERE seqrelid IN (
    SELECT objid FROM pg_catalog.pg_depend WHERE classid = 'pg_catalog.pg_class'::regclass
      AND refclassid = classid AND refobjid = attrelid AND refobjsubid = attnum AND deptype IN ('a', 'i')
    UNION ALL
    SELECT refobjid FROM pg_catalog.pg_attrdef d
      JOIN pg_catalog.pg_depend ON classid = 'pg_catalog.pg_attrdef'::regclass AND objid = d.oid
    WHERE adrelid = attrelid AND adnum = attnum AND pg_get_expr(adbin, adrelid) LIKE 'nextval(%')
  LIMIT 1)`;

type Counted = PostgresColumn & { readonly counter: Counter };

function isCounted(column: PostgresColumn): column is Counted {
  return column.counter !== undefined && (isInteger(column.type) || column.type === 'DECIMAL');
}

/** The SQL that differs between a sequence that counts up and one that counts down. */
function directionOf({
  step,
  min,
  max,
}: Counter): Record<'furthest' | 'further' | 'nearer' | 'past' | 'first' | 'last', string> {
  return step.startsWith('-')
    ? { furthest: 'min', further: 'least', nearer: 'greatest', past: '<', first: max, last: min }
    : { furthest: 'max', further: 'greatest', nearer: 'least', past: '>', first: min, last: max };
}

/** The id that it would give next, if the account can see that without drawing one. It may be NULL. */
function visibleNext({ oid, name, step, maySelect, mayUse }: Counter): string | undefined {
  if (maySelect) return `(SELECT last_value::numeric + is_called::int * (${step})::numeric FROM ${name})`;
  return mayUse ? `pg_sequence_last_value(${oid})::numeric + (${step})` : undefined;
}

/** As `visibleNext`, but it draws an id if that is the only way to know. */
function next(counter: Counter): string | undefined {
  const { oid, step, mayUse, mayUpdate } = counter;
  const drawn = mayUse || mayUpdate ? `nextval(${oid})::numeric + (${step})` : undefined;
  const ways = [visibleNext(counter), drawn].filter((sql) => sql !== undefined);
  return ways.length > 0 ? `coalesce(${ways.join(', ')})` : undefined;
}

/** The columns of a source, each with the id that its sequence would give next. */
export async function withNextIds(session: Session, columns: PostgresColumn[]): Promise<PostgresColumn[]> {
  const ids = columns.map((column) => (isCounted(column) ? visibleNext(column.counter) : undefined));
  if (ids.every((sql) => sql === undefined)) return columns;
  const list = ids.map((sql) => `(${sql ?? 'NULL'})::text`).join(', ');
  const [found] = (await session.query<{ ids: (string | null)[] }>(`SELECT ARRAY[${list}] AS ids`)).rows;
  return columns.map((column, at) => ({ ...column, nextId: found!.ids[at] ?? undefined }));
}

/** A number that the transaction keeps as a setting of its own, which a rollback to a savepoint takes back. */
function noted(subject: 'old' | 'sent', { oid }: Counter): { name: string; value: string } {
  const name = `'windlass.${subject}_id_${oid}'`;
  return { name, value: `nullif(current_setting(${name}, true), '')::numeric` };
}

function furthestId({ name, counter }: Counted, table: string): string {
  if (!counter.seesIds) return noted('sent', counter).value;
  return `(SELECT ${directionOf(counter).furthest}(${doubleQuoted(name)})::numeric FROM ${table})`;
}

/** Where the account cannot see a sequence, it is known only to be past the ids that the table had before the load. */
export function noteOldIds({ table, columns }: Load): Step[] {
  return columns
    .filter(isCounted)
    .filter(({ counter }) => counter.seesIds && next(counter) === undefined)
    .map((column) => ({
      sql: `SELECT set_config(${noted('old', column.counter).name}, ${furthestId(column, table.sql)}::text, true)`,
    }));
}

/** Moves each sequence past the table's ids and up to the source's next id, or checks that it need not move. */
export function advanceSequences({ table, columns }: Load): Step[] {
  return columns.filter(isCounted).flatMap((column) => {
    const { counter, nextId } = column;
    const furthest = furthestId(column, table.sql);
    if (!counter.mayUpdate) return [collisionGuard(column, furthest)];
    const { oid, step, min, max } = counter;
    const { further, nearer, past, first, last } = directionOf(counter);
    const isInRange = nextId !== undefined && BigInt(nextId) > BigInt(min) && BigInt(nextId) < BigInt(max);
    const used = isInRange ? `${further}(${furthest}, ${BigInt(nextId) - BigInt(step)})` : furthest;
    const id = `${further}(${nearer}(used, ${last}), ${first})::bigint`;
    return [
      {
        sql: `SELECT setval(${oid}, ${id}) FROM (SELECT ${used} AS used) AS ids WHERE used ${past}= ${next(counter)}`,
      },
    ];
  });
}

function collisionGuard({ name: column, counter }: Counted, furthest: string): Step {
  const { past } = directionOf(counter);
  const position = next(counter);
  const collides =
    position === undefined
      ? `coalesce(${furthest} ${past} ${noted('old', counter).value}, ${furthest} IS NOT NULL)`
      : `${furthest} ${past}= ${position}`;
  return {
    sql: `SELECT 1 WHERE ${collides}`,
    refusal:
      `the sequence of column ${doubleQuoted(column)} ${position === undefined ? 'may' : 'would'} give ids that are now taken, and this account may not move it; ` +
      `run GRANT SELECT, UPDATE ON SEQUENCE ${counter.name} TO ${counter.role}`,
  };
}

/** Notes the furthest id that is sent to each column whose ids the account cannot read back. */
export class SentIds {
  private readonly watched: { readonly at: number; readonly counter: Counter; id?: bigint }[];

  constructor(columns: readonly PostgresColumn[]) {
    this.watched = columns.flatMap((column, at) =>
      isCounted(column) && !column.counter.seesIds ? [{ at, counter: column.counter }] : [],
    );
  }

  get isNeeded(): boolean {
    return this.watched.length > 0;
  }

  see(batch: Batch): void {
    for (const column of this.watched) {
      const descends = column.counter.step.startsWith('-');
      for (let row = 0; row < batch.rows; row++) {
        const digits = /^-?\d+/.exec(batch.text(2 * (row * batch.width + column.at)) ?? '')?.[0];
        if (digits === undefined) continue;
        const id = BigInt(digits);
        if (column.id === undefined || (descends ? id < column.id : id > column.id)) column.id = id;
      }
    }
  }

  /** For once the server has taken the rows that were seen. */
  async note(session: Session): Promise<void> {
    for (const { counter, id } of this.watched) {
      if (id === undefined) continue;
      const { name, value } = noted('sent', counter);
      await session.query(
        `SELECT set_config(${name}, ${directionOf(counter).further}(${value}, ${id})::text, true)`,
      );
    }
  }
}
