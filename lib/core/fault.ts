import { quoted, WindlassError } from './errors.js';
import { withoutQuoted } from './redaction.js';

/** Where rows come from, as messages name it. */
export interface Origin {
  readonly name: string;
  readonly unit: 'line' | 'row' | 'record';
  /** Present if the rows come from several origins. A batch's line numbers then have meaning only as its argument. */
  locate?(line: number): Position;
}

export interface Position {
  readonly origin: Origin;
  readonly line: number;
}

export function located(origin: Origin, line: number): Position {
  return origin.locate?.(line) ?? { origin, line };
}

/** What is wrong with one row. If it has a `value`, messages show the reason after that value. */
export interface Fault {
  readonly code: 'BAD_RECORD' | 'BAD_VALUE' | 'CONSTRAINT';
  readonly reason: string;
  /** The reason for a log. It is needed only if the reason has a value that is not in double quotes. */
  readonly redacted?: string;
  readonly column?: string;
  readonly value?: string;
  /** The row's text, if it can no longer be rebuilt from its cells. */
  readonly text?: string;
  /** The row does not fit columns that were inferred from a sample, but would fit wider ones. */
  readonly misguessed?: boolean;
}

export function describeFault({ value, reason }: Fault): string {
  return value === undefined ? reason : `${quoted(value)} ${reason}`;
}

export function faultError(given: Origin, givenLine: number, fault: Fault): WindlassError {
  const { origin, line } = located(given, givenLine);
  const { code, column, value } = fault;
  const where = `${origin.name}, ${origin.unit} ${line}${column === undefined ? '' : `, column ${quoted(column)}`}`;
  return new WindlassError(code, `${where}: ${describeFault(fault)}`, {
    source: origin.name,
    line,
    column,
    value,
    redacted: `${where}: ${value === undefined ? '' : 'the value '}${fault.redacted ?? withoutQuoted(fault.reason)}`,
  });
}
