import type { Source } from '../../core/contracts/source.js';
import { Attempt } from '../../engine/attempt.js';
import type { Endpoint } from '../../endpoints/endpoint.js';
import { WindlassError } from '../../core/errors.js';
import type { Model } from '../../core/types.js';
import type { SourceOptions } from '../../core/options/definitions.js';

/** A location to be read, with what says how. */
export interface End {
  readonly endpoint: Endpoint;
  readonly options: SourceOptions;
  readonly model: Model | undefined;
}

export interface Observer {
  readonly signal: AbortSignal;
  readonly warn: (message: string) => void;
}

/** Runs work that only reads, and closes the sources that it has added to `opened`, however far it got. */
export async function whileReading<Result>(
  { signal, warn }: Observer,
  work: (attempt: Attempt, opened: Source[]) => Promise<Result>,
): Promise<Result> {
  const attempt = new Attempt(signal);
  const opened: Source[] = [];
  try {
    attempt.signal.throwIfAborted();
    const result = await work(attempt, opened);
    attempt.warnings.forEach((warning) => warn(warning));
    return result;
  } catch (error) {
    throw attempt.causeOf(error);
  } finally {
    // A connection is then dropped at once, instead of being drained.
    attempt.fail(new WindlassError('ABORTED', 'the reader was closed'));
    await Promise.all([attempt.close(), ...opened.map((source) => source.close())]);
  }
}
