import * as v from 'valibot';
import type { OptionsOf } from './definitions.js';
import { anyText, choice, flag, option, text, wholeNumber } from './kinds.js';

const MAX_PARALLEL = 256;

export const SPLIT_OPTIONS = {
  parallel: option(
    v.pipe(wholeNumber(1), v.maxValue(MAX_PARALLEL, `must be at most ${MAX_PARALLEL}`)),
    'the splits of the source that are read at once (1)',
  ),
  splitBytes: option(wholeNumber(1), 'about how much of the source a split has (chosen from its size)'),
  snapshot: option(flag, 'whether all that is read of a database is of one moment (true)'),
  staging: option(text, 'the folder in which finished splits wait (TMPDIR; on Spark, beside the files)'),
  resume: option(flag, 'use the splits of a file source that an interrupted run has finished'),
  engine: option(choice('threads', 'spark'), 'what runs the splits (threads)'),
  master: option(text, "the URL of Spark's master, or yarn (as Spark's own settings say)"),
  sparkConf: option(
    v.record(
      text,
      v.union([anyText, v.number(), v.boolean()], 'must be text, a number, true or false'),
      'must give a value for each setting, as in spark.executor.memory=2g',
    ),
    'settings of Spark, by name',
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
