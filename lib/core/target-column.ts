import type { Nesting } from './nesting.js';
import type { Column, TypeName } from './types.js';

/** What a target's column can hold, where that differs from its type's own range. */
export interface Limits {
  /** The smallest and largest whole number. */
  readonly range?: readonly [bigint, bigint];
  /** The most UTF-8 bytes of a TEXT. */
  readonly maxBytes?: number;
  /** A DECIMAL is stored as a 64-bit integer or a double, whichever keeps it. */
  readonly storedAsNumber?: boolean;
  /** A TEXT that is the literal of one of PostgreSQL's arrays, whose elements have this type. */
  readonly elementType?: TypeName;
  /** A TEXT whose arrays, ranges or records hold dates, times or decimals. */
  readonly nesting?: Nesting;
  /** A TEXT of ones and zeros, which is a whole number in base two. */
  readonly isBits?: boolean;
  /** An integer column that also takes the words of a BOOLEAN, as 1 and 0. */
  readonly takesBooleans?: boolean;
  readonly refusesNul?: boolean;
  /** It has no NaN and no infinities. */
  readonly finiteOnly?: boolean;
  /** A final check for canonical values that the server would silently change. Returns the reason if the value is refused. */
  readonly validate?: Validate;
  /** Holds PostgreSQL's `infinity`, BC dates, years past 9999 and numeric NaN. */
  readonly extended?: boolean;
  /** The smallest and largest TIME in seconds, where it holds more than a time of day. */
  readonly timeRange?: readonly [number, number];
}

/** A column as a target holds it. */
export interface TargetColumn extends Column, Limits {
  /** The id that the source would give its next row, in digits, if the column generates ids there. */
  readonly nextId?: string;
  /** Why the column refuses NULL, if the reason is not a NOT NULL declaration. */
  readonly nullReason?: string;
}

/** The limits of a target that stores canonical text, and so holds whatever any database does. */
export const HOLDS_ANY_TEXT: Limits = { extended: true, timeRange: [-3_020_400, 3_020_400] };

export interface Validate {
  (text: string): string | undefined;
  /** Text of up to this many bytes always passes, so it need not become a string. */
  readonly safeBytes?: number;
}
