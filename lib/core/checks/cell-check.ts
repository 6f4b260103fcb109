import type { Batch } from '../batch.js';
import { advice } from '../options/advice.js';
import type { TargetColumn } from '../target-column.js';
import type { DatePattern } from '../time/date-pattern.js';
import type { Zone } from '../time/zone.js';
import type { KernelCheck } from './kernel-check.js';

/** Validates the non-NULL cells of one column and converts them to the canonical text of its type. */
export interface CellCheck {
  /** The fast path, on bytes. It may return false for a good cell, but never true for a bad one. */
  readonly isCanonical: (bytes: Buffer, start: number, end: number) => boolean;
  /**
   * Rewrites a cell as canonical text, or leaves it and returns why it is refused. Messages show the reason after the
   * value.
   */
  readonly repair: (batch: Batch, at: number) => string | undefined;
  /** Lets the kernel settle the usual cells. It is read again after each cell that the kernel leaves. */
  readonly kernel?: KernelCheck | undefined;
}

/** How a text file spells values, where its options depart from the canonical text. */
export interface Spelling {
  readonly true?: string;
  readonly false?: string;
  /** Numbers are written with this in place of a point. */
  readonly decimal?: ',';
  readonly date?: DatePattern;
  readonly datetime?: DatePattern;
  /** A format's own check for a column, used in place of the default `checkFor`. */
  readonly checkFor?: (column: TargetColumn, rules: Rules) => CellCheck | undefined;
}

export interface Rules {
  /** Present for text from a file. */
  readonly spelling?: Spelling;
  /** Round a value with more digits than its column holds, instead of refusing it. */
  readonly round?: boolean;
  /** Drop the digits of a second, or the time of day, that a column cannot hold. */
  readonly cutFractions?: boolean;
  /** The zone of wall-clock times that become instants, and the reverse. */
  readonly zone?: Zone;
  /** What becomes of a date that is not in the calendar. */
  readonly invalidDates?: 'refuse' | 'null';
  /** What becomes of NaN and the infinities in a column that has none. They are refused unless it is `null`. */
  readonly nonFinite?: 'null' | 'refuse';
  /** Called for each value that a rule changed, with what happened to it. */
  readonly onLoss: (what: string) => void;
}

export const roundingHint = (): string => `to round it, ${advice('out', 'round', true)}`;

/** The result of a repair made on strings. */
export type Repair = { readonly text: string | null } | { readonly refusal: string };

/** Runs a repair on the cell's text without the spaces around it. A blank cell is NULL. */
export function repairText(batch: Batch, at: number, repair: (text: string) => Repair): string | undefined {
  const text = batch.text(at)!.trim();
  const result = text === '' ? { text: null } : repair(text);
  if ('refusal' in result) return result.refusal;
  batch.rewrite(at, result.text);
  return undefined;
}
