import type { Load, Step } from '../../../lib/core/contracts/dialect.js';
import { standardSql } from '../../../lib/core/contracts/sql.js';
import { quoted } from '../../../lib/core/errors.js';
import { qualified, quoteColumn } from './names.js';
import type { OracleColumn } from './table.js';

/** Beyond this, drawing ids would take minutes. */
const MAX_DRAWN_IDS = 10_000_000;

/** A query that causes a warning if it finds a row. */
export interface WarningStep extends Step {
  readonly warning?: string;
}

/**
 * Moves an identity past the loaded ids, and up to the source's next. ALTER TABLE would commit, so this draws ids from
 * its sequence, which can never set it back.
 */
export function advanceIdentitySteps({ table, columns }: Load): WarningStep[] {
  const identity: OracleColumn | undefined = columns.find((column: OracleColumn) => column.identitySequence);
  if (!identity?.identitySequence) return [];
  const { name, nextId = '1', identitySequence: parts } = identity;
  const { literal } = standardSql;
  const sequence = qualified(parts.owner, parts.name);
  const goal = `SELECT greatest(nvl(max(${quoteColumn(name)}), 0), ${BigInt(nextId) - 1n})`;
  const own = `FROM all_sequences WHERE sequence_owner = ${literal(parts.owner)} AND sequence_name = ${literal(parts.name)}`;
  const draw = `DECLARE goal NUMBER; gap NUMBER; BEGIN ${goal} INTO goal FROM ${table.sql};
    SELECT (goal - last_number) / increment_by INTO gap ${own};
    IF gap < ${MAX_DRAWN_IDS} THEN WHILE ${sequence}.NEXTVAL < goal LOOP NULL; END LOOP; END IF; END;`;
  return [
    // A failure is reported by the next step.
    { sql: `BEGIN EXECUTE IMMEDIATE ${literal(draw)}; EXCEPTION WHEN OTHERS THEN NULL; END;` },
    { sql: `SELECT 1 ${own} AND last_number <= (${goal} FROM ${table.sql})`, warning: idsMayRepeat(name) },
  ];
}

export function idsMayRepeat(column: string): string {
  return `ids were loaded into column ${quoted(column)}, and its identity may generate them again; run ALTER TABLE ... MODIFY ... START WITH LIMIT VALUE`;
}
