import { pino } from 'pino';
import { printable } from '../../core/errors.js';
import { LOG_OPTIONS, type OptionsOf } from '../../core/options/definitions.js';
import { parseOptions } from '../../core/options/parse-options.js';
import type { Log } from './log.js';

export type LogOptions = OptionsOf<typeof LOG_OPTIONS>;

/** What every line carries. */
export interface RunIds {
  readonly batchId?: string;
  readonly flowId?: string;
  readonly executionId?: string;
}

type Line = RunIds & { time: string; level: string; message: string; transfer?: string };

/** A log on standard error. The environment gives the options that are not set. */
export function createLog(given: LogOptions, ids: RunIds): Log {
  const { logLevel = 'info', logFormat = 'text' } = parseOptions(
    LOG_OPTIONS,
    {
      logLevel: given.logLevel ?? (process.env.WINDLASS_LOG_LEVEL || undefined),
      logFormat: given.logFormat ?? (process.env.WINDLASS_LOG_FORMAT || undefined),
    },
    'the log',
  );
  return pino(
    {
      level: logLevel,
      base: ids,
      messageKey: 'message',
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      hooks: {
        logMethod([fields, message], method) {
          method.call(this, fields as object, printable(message!));
        },
      },
    },
    {
      write: (line) =>
        console.error(logFormat === 'json' ? line.trimEnd() : readable(JSON.parse(line) as Line)),
    },
  );
}

function readable({ time, level, message, transfer, batchId, flowId, executionId }: Line): string {
  const ids = [batchId, flowId, executionId].filter(Boolean).join('/');
  return printable(
    [time, level.toUpperCase().padEnd(5), ids && `[${ids}]`, transfer && `${transfer}:`, message]
      .filter(Boolean)
      .join(' '),
  );
}
