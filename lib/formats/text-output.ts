import type { Charset } from '../core/contracts/charset.js';
import type { Context } from '../core/contracts/context.js';
import type { Batch } from '../core/batch.js';
import { quoted, WindlassError } from '../core/errors.js';

/** Writes batches in a charset. Returns undefined if a batch has bad rows, including any found while writing it. */
export function textOutput(
  writeUtf8: (batch: Batch) => Buffer,
  names: readonly string[],
  charset: Charset | undefined,
  context: Context,
): (batch: Batch) => Buffer | undefined {
  return (batch) => {
    const utf8 = writeUtf8(batch);
    if (batch.faults.size > 0) return undefined;
    if (!charset) return utf8;
    try {
      return (
        charset.encodePlain?.(utf8) ??
        charset.encode(utf8.toString(), () =>
          context.count(`a character was written as its look-alike in ${charset.name}`),
        )
      );
    } catch (cause) {
      refuseUnwritable(batch, names, charset);
      if (batch.faults.size > 0) return undefined;
      throw new WindlassError(
        'USAGE',
        `the delimiter, quote or NULL word cannot be written in ${charset.name}`,
        { cause },
      );
    }
  };
}

function refuseUnwritable(batch: Batch, names: readonly string[], charset: Charset): void {
  const fails = (text: string): boolean => {
    try {
      charset.encode(text, () => {});
      return false;
    } catch {
      return true;
    }
  };
  for (let cell = 0; cell < batch.rows * batch.width; cell++) {
    const value = batch.text(2 * cell);
    if (value === null || !fails(value)) continue;
    const character = [...new Set(value)].find(fails) ?? value;
    const codePoint = character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0');
    batch.refuse(Math.floor(cell / batch.width), {
      code: 'BAD_VALUE',
      column: names[cell % batch.width],
      value,
      reason: `has ${quoted(character)} (U+${codePoint}), which ${charset.name} cannot hold`,
    });
  }
}
