import type { Batch } from '../../core/batch.js';
import type { Context } from '../../core/contracts/context.js';
import type { Step } from '../../core/contracts/dialect.js';
import type { Plan } from '../../core/contracts/target.js';
import { WindlassError } from '../../core/errors.js';
import type { Fault } from '../../core/fault.js';
import { advice } from '../../core/options/advice.js';
import { type OrderKind, orderKindOf, ordinalOf } from '../../core/ordinal.js';
import { isFiniteValue } from './bounds.js';
import type { IsLate } from './recent-rows.js';
import type { ReplacedRows } from './replaced-rows.js';
import type { Window } from './window.js';

/** Marks a row for removal from its batch. It is never reported. */
const TOO_OLD: Fault = { code: 'BAD_RECORD', reason: 'is before the window' };

/**
 * Writes only the rows of the window, and late ones. They are judged by their values as the target will hold them, so they are exactly
 * those that the target's own condition finds, whatever was rounded or respelled on the way.
 */
export class WindowLoad {
  private readonly kind: OrderKind;
  /** The greatest value written that is not in the future. */
  private greatest: { readonly text: string; readonly ordinal: string } | undefined;
  private hasEarlierRows = false;

  constructor(
    private readonly window: Window,
    /** The window is deleted first, and not merged into. */
    private readonly replaces: boolean,
  ) {
    this.kind = orderKindOf(window.column.type)!;
  }

  /** `index` is the column's in a batch. Unless `mayLoseRows`, the source must give back all the rows that are deleted. */
  narrow(
    plan: Plan,
    index: number,
    { mayLoseRows, label, replaced }: { mayLoseRows: boolean; label: string; replaced?: ReplacedRows },
    context: Context,
  ): Plan {
    const expected = this.replaces && !mayLoseRows ? this.window.rows : 0;
    const refuseFewer = (returned: number): void => {
      // A source that has earlier rows too is the whole history, and so may have changed a row.
      const isOther = replaced && !replaced.areAllReturned && !this.hasEarlierRows;
      if (expected === 0 || (returned >= expected && !this.window.range?.losesRows && !isOther)) return;
      const share = returned < expected ? `has only ${returned}` : 'lacks some';
      const message = `${label} has no key, so its latest rows are replaced, but the source ${share} of those ${expected}; ${advice('out', 'key', ['NAME'])}, or ${advice('out', 'allowEmpty', true)} to let the others go`;
      throw new WindlassError('UNSAFE', message);
    };
    const isLate = this.window.range?.recent?.testFor(
      plan.targetColumns.flatMap((targetColumn) => targetColumn?.name ?? []),
    );
    return {
      ...plan,
      pieces: undefined,
      write: (all) => plan.write(this.recent(all, index, { isLate, replaced }, refuseFewer, context)),
    };
  }

  /** Comes after the last row. It checks that the target's watermark is the one that was written. */
  finalGuard(): Step | undefined {
    const { window, kind, greatest } = this;
    const watermark = window.range?.watermark;
    if (greatest && !isFiniteValue(window.column, greatest.text)) return undefined;
    if (!greatest || (watermark !== undefined && greatest.ordinal < ordinalOf(kind, watermark)))
      return window.checks.reaches(watermark, false);
    // A merge may replace a row by a later one with a lower value, and a column of text may drop trailing spaces.
    return window.checks.reaches(greatest.text, this.replaces && kind !== 'text');
  }

  private async *recent(
    batches: AsyncIterable<Batch>,
    index: number,
    { isLate, replaced }: { isLate: IsLate | undefined; replaced: ReplacedRows | undefined },
    onEnd: (returned: number) => void,
    context: Context,
  ): AsyncGenerator<Batch> {
    const { window, kind } = this;
    const { range } = window;
    const [start, watermark, latestPossible] = [range?.start, range?.watermark, window.latestPossible].map(
      (text) => text && ordinalOf(kind, text),
    );
    let returned = 0;
    for await (const batch of batches) {
      for (let row = 0; row < batch.rows; row++) {
        const text = batch.text(2 * (row * batch.width + index));
        const ordinal = text === null ? undefined : ordinalOf(kind, text);
        if (ordinal !== undefined && (start === undefined || ordinal >= start)) replaced?.see(batch, row);
        if (ordinal === undefined || (latestPossible !== undefined && ordinal > latestPossible)) returned++;
        else if (start !== undefined && ordinal < start) {
          if (isLate?.(batch, row, ordinal)) continue;
          this.hasEarlierRows = true;
          batch.refuse(row, TOO_OLD);
        } else {
          if (watermark === undefined || ordinal <= watermark) returned++;
          if (!this.greatest || ordinal > this.greatest.ordinal) this.greatest = { text: text!, ordinal };
        }
      }
      context.countSkipped?.(batch.faults.size);
      const kept = batch.withoutFaults();
      if (kept.rows > 0) yield kept;
    }
    onEnd(returned);
  }
}
