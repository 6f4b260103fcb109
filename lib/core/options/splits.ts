import * as v from 'valibot';
import type { OptionsOf } from './definitions.js';
import { anyText, choice, flag, option, text, wholeNumber } from './kinds.js';

const MAX_PARALLEL = 256;

export const SPLIT_OPTIONS = {
  parallel: option(
    v.pipe(wholeNumber(1), v.maxValue(MAX_PARALLEL, `must be at most ${MAX_PARALLEL}`)),
    `the most threads that read the source, up to ${MAX_PARALLEL} (1)`,
  ),
  splitBytes: option(
    wholeNumber(1),
    'the approximate size of one split of the source (chosen from its size)',
  ),
  snapshot: option(flag, 'read all splits and tables of a database from one snapshot (true)'),
  staging: option(text, 'the folder for finished splits (TMPDIR; on Spark, beside the files)'),
  resume: option(flag, 'reuse the splits of a file source that an interrupted run finished'),
  engine: option(choice('threads', 'spark'), 'what runs the splits (threads)'),
  master: option(text, "the URL of Spark's master, or yarn (from Spark's own settings)"),
  sparkConf: option(
    v.record(
      text,
      v.union([anyText, v.number(), v.boolean()], 'must be text, a number, true or false'),
      'must give a value for each setting, as in spark.executor.memory=2g',
    ),
    'Spark settings, by name',
  ),
};

export type SplitOptions = OptionsOf<typeof SPLIT_OPTIONS>;

export function asksForSplits({
  parallel = 1,
  resume = false,
  engine,
  master,
  sparkConf,
}: SplitOptions): boolean {
  return parallel > 1 || resume || engine === 'spark' || (master ?? sparkConf) !== undefined;
}
