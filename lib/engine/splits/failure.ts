import { isTransient, ServerError } from '../../core/contracts/server-error.js';
import { WrongGuess } from '../guess/guessed-check.js';
import { messageOf, redactedOf, WindlassError } from '../../core/errors.js';

/** A task's error, as plain JSON. */
export interface TaskFailure extends Pick<
  WindlassError,
  'code' | 'message' | 'source' | 'line' | 'column' | 'value'
> {
  readonly redacted?: string;
  readonly kind?: 'wrong guess' | 'transient';
}

export function failureOf(error: unknown): TaskFailure {
  const known = error instanceof WindlassError ? error : new WindlassError('INTERNAL', messageOf(error));
  const { code, message, source, line, column, value } = known;
  const kind = error instanceof WrongGuess ? 'wrong guess' : isTransient(error) ? 'transient' : undefined;
  return { code, message, source, line, column, value, redacted: redactedOf(known), kind };
}

export function errorOf({ kind, code, message, ...position }: TaskFailure): WindlassError {
  if (kind === 'wrong guess') return new WrongGuess(position.column ?? '');
  if (kind === undefined) return new WindlassError(code, message, position);
  const failure = code === 'CONNECTION' ? 'lost' : 'busy';
  return Object.assign(new ServerError(failure, '', ''), { code, message });
}
