import * as v from 'valibot';
import { TYPE_NAMES } from '../types.js';
import { names, option, text } from './kinds.js';

export const CAST = new RegExp(
  String.raw`^(${TYPE_NAMES.join('|')})\s*(?:\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\))?$`,
  'i',
);

function hasRoomForScale(declaration: string): boolean {
  const [, , precision, scale] = CAST.exec(declaration) ?? [];
  return scale === undefined || Number(scale) <= Number(precision);
}

/** They apply in this order, each to the names that the one before gives. */
export const COLUMN_CHANGES = {
  rename: option(
    v.record(text, text, 'must give a new name for each old one'),
    'columns to rename, as old: new',
  ),
  constants: option(
    v.record(
      text,
      v.union([v.string(), v.number(), v.bigint(), v.boolean(), v.null()], 'must be a value'),
      'must give a value for each name',
    ),
    'columns to add, each with a constant value',
  ),
  cast: option(
    v.record(
      text,
      v.pipe(
        text,
        v.regex(CAST, 'must be a type such as LONG, TEXT(10) or DECIMAL(12,2)'),
        v.check(hasRoomForScale, 'has more digits after the point than in all'),
      ),
      'must give a type for each column',
    ),
    'new types for columns, such as DECIMAL(12,2)',
  ),
  select: option(names, 'the columns to keep, in order'),
};
