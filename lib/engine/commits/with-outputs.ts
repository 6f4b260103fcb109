import type { Result } from '../transfer.js';
import { messageOf, WindlassError } from '../../core/errors.js';

interface OutputResult {
  readonly location: string;
  readonly result: Result;
}

/** One result for a transfer and the further outputs of its operators. */
export function withOutputs(
  own: Result,
  name: string,
  outputs: readonly OutputResult[],
  failure: unknown,
): Result {
  const all = [{ location: name, result: own }, ...outputs];
  const { read, written, rejected, seconds } = own;
  const summary = {
    read,
    written,
    rejected,
    seconds,
    warnings: [
      ...own.warnings,
      ...outputs.flatMap(({ location, result }) =>
        result.warnings.map((warning) => `${location}: ${warning}`),
      ),
    ],
    outputs: outputs.map(({ location, result }) => ({
      location,
      written: result.written,
      rejected: result.rejected,
    })),
  };
  const committed = all
    .filter(({ result }) => result.outcome === 'committed')
    .map(({ location }) => location);
  if (committed.length === all.length) return { outcome: 'committed', ...summary };
  if (committed.length === 0)
    return {
      outcome: all.some(({ result }) => result.outcome === 'unknown') ? 'unknown' : 'failed',
      ...summary,
      error: failure,
    };
  const message = `${committed.join(', ')} committed, but the rest did not: ${messageOf(failure)}`;
  return {
    outcome: 'unknown',
    ...summary,
    error: new WindlassError('COMMIT_UNKNOWN', message, { cause: failure }),
  };
}
