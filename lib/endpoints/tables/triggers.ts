import type { Dialect, Step } from '../../core/contracts/dialect.js';
import type { Table, TriggerEvent } from '../../core/contracts/table.js';
import { quoted, WindlassError } from '../../core/errors.js';
import { advice, spelled } from '../../core/options/advice.js';
import type { TableTargetOptions } from '../../core/options/definitions.js';

/** The steps around a load that `triggers=false` asks for. `events` are those that the load can cause. */
export function triggerSteps(
  dialect: Dialect,
  table: Table,
  events: readonly TriggerEvent[],
  { triggers }: TableTargetOptions,
  label: string,
): { readonly off: readonly Step[]; readonly on: readonly Step[] } {
  const hidden = table.mayHideTriggers ? 'any that this account cannot see' : '';
  const names = triggers === false ? namesOf(table, events) || hidden : '';
  if (names === '') return { off: [], on: [] };
  if (dialect.withoutTriggers) return dialect.withoutTriggers(table);
  const message = `${label}: this database cannot turn triggers off for one load, so ${spelled('out', 'triggers', false)} would not keep ${names} from running`;
  throw new WindlassError('UNSAFE', message);
}

/** The warning about the triggers that these events fired, if any did. */
export function triggerWarning(
  dialect: Dialect,
  table: Table,
  events: readonly TriggerEvent[],
  label: string,
): string | undefined {
  const names = namesOf(table, events);
  if (names === '') return undefined;
  const hint = dialect.withoutTriggers ? `; to load without them, ${advice('out', 'triggers', false)}` : '';
  return `triggers of ${label} ran, and may have changed its rows: ${names}${hint}`;
}

function namesOf({ triggers = [] }: Table, events: readonly TriggerEvent[]): string {
  const fired = triggers.filter((trigger) => trigger.events.some((event) => events.includes(event)));
  return [...new Set(fired.map(({ name }) => quoted(name)))].join(', ');
}
