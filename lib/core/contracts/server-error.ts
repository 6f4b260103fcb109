import { codeOf, type ErrorCode, messageOf, WindlassError } from '../errors.js';
import type { TableName } from '../names.js';

/**
 * - `data`: a row's values broke a type or a constraint, and the transaction can go on from a savepoint.
 * - `busy`: a lock was not free, or the transaction lost a race with another.
 * - `denied`: the account lacks a right that the statement needs.
 * - `lost`: the connection is gone, so the last statement may or may not have run.
 */
export type Failure = 'data' | 'busy' | 'denied' | 'lost' | 'other';

const CODES: Record<Failure, ErrorCode> = {
  data: 'CONSTRAINT',
  busy: 'DATABASE',
  denied: 'DATABASE',
  lost: 'CONNECTION',
  other: 'DATABASE',
};

interface ServerErrorDetails {
  /** The bad row's index among those given to the loader, if the server names it. */
  readonly row?: number;
  readonly column?: string;
  /** A data error that is about a value by itself, not a constraint. */
  readonly badValue?: boolean;
  /** The table that the statement names and the server's error code says is not there. */
  readonly missingTable?: TableName;
  /** The reason without any value of a row. A data error that lacks it is logged by its code alone. */
  readonly redactedReason?: string;
  readonly cause?: unknown;
}

/** A database's error, classified by what the engine should do about it. */
export class ServerError extends WindlassError {
  readonly redactedReason: string;
  readonly missingTable: TableName | undefined;
  row: number | undefined;

  constructor(
    readonly failure: Failure,
    label: string,

    /** The server's message, without the location. */
    readonly reason: string,
    { row, badValue, missingTable, redactedReason, ...details }: ServerErrorDetails = {},
  ) {
    const code = codeOf(details.cause);
    const refusal = `the server refused ${badValue ? 'a value' : 'a row'}${code ? ` (${code})` : ''}`;
    const logged = redactedReason ?? (failure === 'data' ? refusal : reason);
    super(badValue ? 'BAD_VALUE' : CODES[failure], `${label}: ${reason}`, {
      ...details,
      redacted: logged === reason ? undefined : `${label}: ${logged}`,
    });
    this.redactedReason = logged;
    this.missingTable = missingTable;
    this.row = row;
  }

  /** The same error, with its row counted from another start. */
  atRow(row: number | undefined): this {
    this.row = row;
    return this;
  }
}

/** A failure to connect. `transient` is false if the server refused for a reason that a retry will not fix. */
export function connectError(label: string, cause: unknown, transient: boolean): WindlassError {
  const place = `cannot connect to ${label}`;
  return transient
    ? new ServerError('lost', place, messageOf(cause), { cause })
    : new WindlassError('CONNECTION', `${place}: ${messageOf(cause)}`, { cause });
}

/** Whether trying again may succeed. */
export function isTransient(error: unknown): error is ServerError {
  return failedAs('lost', error) || failedAs('busy', error);
}

export function failedAs(failure: Failure, error: unknown): error is ServerError {
  return error instanceof ServerError && error.failure === failure;
}
