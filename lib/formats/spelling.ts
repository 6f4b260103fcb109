import type { Spelling } from '../core/checks/cell-check.js';
import { WindlassError } from '../core/errors.js';
import { DatePattern } from '../core/time/date-pattern.js';

type SpellingOptions = { readonly [Name in 'true' | 'false' | 'date' | 'datetime']?: string };

export function spellingOf(options: SpellingOptions, javaWidths = false): Spelling {
  if ((options.true ?? 'true') === (options.false ?? 'false')) {
    throw new WindlassError('USAGE', 'the words for true and false must differ');
  }
  return {
    true: options.true,
    false: options.false,
    date: options.date === undefined ? undefined : new DatePattern(options.date, javaWidths),
    datetime: options.datetime === undefined ? undefined : new DatePattern(options.datetime, javaWidths),
  };
}

export function isCanonicalSpelling(spelling: Spelling): boolean {
  return Object.values(spelling).every((choice) => choice === undefined);
}
