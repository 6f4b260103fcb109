import * as v from 'valibot';
import type { OptionsOf } from './definitions.js';
import { option, text } from './kinds.js';

/** A number, or a whole number of seconds, minutes, hours or days. */
export const LOOK_BACK = /^(?:\d{1,40}(?:\.\d{1,40})?|(\d{1,9})([smhd]))$/;

const MESSAGE = 'must be a number, or a time such as 90s, 10m, 2h or 7d';

export const INCREMENTAL_OPTIONS = {
  incremental: option(text, "copy only the rows from the target's highest value of this column on"),
  lookBack: option(
    v.union(
      [
        v.pipe(v.string(), v.regex(LOOK_BACK, MESSAGE)),
        v.pipe(v.number(), v.minValue(0, MESSAGE), v.maxValue(Number.MAX_SAFE_INTEGER, MESSAGE)),
      ],
      MESSAGE,
    ),
    'how far before the highest value an incremental load starts, such as 1000 or 10m (from the first recent row that is missing)',
  ),
};

export type IncrementalOptions = OptionsOf<typeof INCREMENTAL_OPTIONS>;
