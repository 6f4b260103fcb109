import type { Dialect, Step } from '../../core/contracts/dialect.js';
import type { OrderedRows } from '../../core/contracts/ordered-rows.js';
import { rowsOf } from '../../core/contracts/sql.js';
import type { Table } from '../../core/contracts/table.js';
import { quoted } from '../../core/errors.js';
import { advice } from '../../core/options/advice.js';
import type { TableSourceOptions } from '../../core/options/definitions.js';
import type { Conversion } from '../convert/converter.js';

type Column = OrderedRows['column'];

/** Any of the bounds may be absent. */
export interface Bounds {
  readonly start?: string;
  readonly last?: string;
  /** Later values are in the future. */
  readonly latestPossible?: string;
  /** For a source, whose dates may be impossible. */
  readonly invalidDates?: Conversion['invalidDates'];
}

/** The rows within the bounds. NULL, an impossible date and one in the future tell nothing of a row's age, so they count too. */
export function within(
  dialect: Dialect,
  column: Column,
  { start, last, latestPossible, invalidDates }: Bounds,
): string {
  const { sql, literalOf, invalid } = dialect.ordering(column);
  const range = [
    start !== undefined && `${sql} >= ${literalOf(start)}`,
    last !== undefined && `${sql} <= ${literalOf(last)}`,
  ];
  const cases = [
    range.filter(Boolean).join(' AND '),
    last !== undefined && latestPossible !== undefined && `${sql} > ${literalOf(latestPossible)}`,
    column.nullable !== false && `${dialect.quote(column.name)} IS NULL`,
    invalidDates && (invalidDates === 'null' ? invalid?.any : invalid?.zero),
  ];
  const all = cases.filter((each): each is string => Boolean(each));
  return all.length === 1 ? all[0]! : `(${all.join(' OR ')})`;
}

export const NO_ROWS = '1 = 0';

/** A query as what follows FROM. The line end keeps a comment in it from swallowing what follows. */
export function asTable(query: string): string {
  return `(${query.trimEnd().replace(/;$/, '')}\n) given`;
}

export function narrowed<Options extends TableSourceOptions>(options: Options, condition: string): Options {
  const { query, where } = options;
  if (query !== undefined) return { ...options, query: `SELECT * FROM ${asTable(query)} WHERE ${condition}` };
  return { ...options, where: where === undefined ? condition : `(${where}\n) AND ${condition}` };
}

/** The checks that a load makes of its target's watermark. */
export class WatermarkChecks {
  constructor(
    private readonly dialect: Dialect,
    private readonly table: Table,
    private readonly column: Column,
    private readonly latestPossible: string | undefined,
  ) {}

  /** A run that read earlier than another, and commits later, would put old values over new ones. */
  stillAt(watermark: string | undefined): Step {
    const sql = this.differsFrom(watermark, '<>', this.dialect.lockingRead);
    return { sql, refusal: CHANGED_MEANWHILE };
  }

  /** Values that the target makes up would move the watermark past rows that it has not had. */
  reaches(expected: string | undefined, isExact: boolean): Step {
    const refusal = `it did not keep the values written to ${quoted(this.column.name)}, so later runs would miss rows; if a trigger sets that column, ${advice('out', 'triggers', false)}`;
    return { sql: this.differsFrom(expected, isExact ? '<>' : '>'), refusal };
  }

  private differsFrom(watermark: string | undefined, operator: '<>' | '>', locking = ''): string {
    const { dialect, table, column, latestPossible } = this;
    const { sql, literalOf } = dialect.ordering(column);
    const where = latestPossible === undefined ? '' : ` WHERE ${sql} <= ${literalOf(latestPossible)}`;
    const differs =
      watermark === undefined
        ? 'IS NOT NULL'
        : `${operator} ${literalOf(watermark)}${operator === '<>' ? ' OR reached IS NULL' : ''}`;
    return `SELECT 1 FROM (SELECT max(${sql}) AS reached FROM ${rowsOf(table)}${where}${locking}) latest WHERE reached ${differs}`;
  }
}

export const CHANGED_MEANWHILE =
  'something else has written to it since its watermark was read; run this again';
