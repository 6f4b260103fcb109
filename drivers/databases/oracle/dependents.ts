import { failedAs } from '../../../lib/core/contracts/server-error.js';
import type { Reference, Trigger, TriggerEvent } from '../../../lib/core/contracts/table.js';
import { NO_SUCH_TABLE, numberOf } from './errors.js';
import { type Names, qualified, quoteStored, displayName } from './names.js';
import type { Session } from './session.js';

// What the catalog says of the policies, triggers and foreign keys that act on a table's rows.

const POLICIES = `
  SELECT 1 FROM all_policies WHERE enable = 'YES' AND 'YES' IN (sel, upd, del)
    AND NOT EXISTS (SELECT 1 FROM session_privs WHERE privilege = 'EXEMPT ACCESS POLICY') AND`;

const OWN_POLICIES = `${POLICIES} object_owner = :owner AND object_name = :name`;

const POLICIES_BELOW_VIEW = `${POLICIES} (object_owner, object_name) IN (
  SELECT referenced_owner, referenced_name FROM all_dependencies START WITH owner = :owner AND name = :name
  CONNECT BY NOCYCLE owner = PRIOR referenced_owner AND name = PRIOR referenced_name AND type = 'VIEW')`;

const TRIGGERS = `
  SELECT trigger_name, triggering_event FROM all_triggers
  WHERE table_owner = :owner AND table_name = :name AND status = 'ENABLED' ORDER BY trigger_name`;

const REFERENCES = `
  SELECT f.owner, f.table_name, f.constraint_name, f.delete_rule, fc.column_name, kc.column_name
  FROM all_constraints k
  JOIN all_constraints f ON f.r_owner = k.owner AND f.r_constraint_name = k.constraint_name
  JOIN all_cons_columns fc ON fc.owner = f.owner AND fc.constraint_name = f.constraint_name
  JOIN all_cons_columns kc ON kc.owner = k.owner AND kc.constraint_name = k.constraint_name AND kc.position = fc.position
  WHERE k.owner = :owner AND k.table_name = :name AND f.constraint_type = 'R' AND f.status = 'ENABLED'
  ORDER BY fc.position`;

const EVENTS: readonly TriggerEvent[] = ['insert', 'update', 'delete'];

type ReferenceRow = [
  owner: string,
  table: string,
  constraint: string,
  rule: string,
  column: string,
  parent: string,
];

export async function hasPolicy(session: Session, names: Names, isView = false): Promise<boolean> {
  if ((await session.rows(OWN_POLICIES, names)).length > 0) return true;
  return isView && (await session.rows(POLICIES_BELOW_VIEW, names)).length > 0;
}

export async function triggersOf(session: Session, names: Names): Promise<Trigger[]> {
  return (await session.rows<[string, string?]>(TRIGGERS, names)).map(([name, events = '']) => ({
    name: displayName(name),
    events: EVENTS.filter((event) => events.toLowerCase().includes(event)),
  }));
}

export async function referencesTo(session: Session, names: Names): Promise<Reference[]> {
  const references = new Map<string, Reference & { columns: [string, string][] }>();
  const rows = await session.rows<ReferenceRow>(REFERENCES, names);
  for (const [owner, name, constraint, rule, column, parent] of rows) {
    const child = qualified(owner, name);
    const isOwnRows = owner === names.owner && name === names.name;
    const reference = references.get(child + constraint) ?? {
      child,
      cascades: rule !== 'NO ACTION',
      hidesRows:
        !isOwnRows && (!(await mayRead(session, child)) || (await hasPolicy(session, { owner, name }))),
      columns: [],
    };
    reference.columns.push([quoteStored(column), quoteStored(parent)]);
    references.set(child + constraint, reference);
  }
  return [...references.values()];
}

async function mayRead(session: Session, table: string): Promise<boolean> {
  try {
    await session.run(`SELECT 1 FROM ${table} WHERE ROWNUM < 1`);
    return true;
  } catch (error) {
    if (failedAs('denied', error) || numberOf(error) === NO_SUCH_TABLE) return false;
    throw error;
  }
}
