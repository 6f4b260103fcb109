import { createLog, type LogOptions, type RunIds } from '../jobs/log/create-log.js';
import type { Log } from '../jobs/log/log.js';
import { codeOf, messageOf, printable, redactedOf } from '../core/errors.js';

/** Runs `work` with a log, and logs any error that it throws. Returns whether it succeeded. */
export async function logged(
  options: LogOptions,
  ids: RunIds,
  work: (log: Log) => Promise<boolean>,
): Promise<boolean> {
  let log: Log | undefined;
  try {
    log = createLog(options, ids);
    return await work(log);
  } catch (error) {
    if (log) log.error({ code: codeOf(error) }, redactedOf(error));
    else console.error(`error: ${printable(messageOf(error))}`);
    return false;
  }
}
