import type { Random } from './random.js';

/** Long enough that quadratic work on it is reported as a hang. */
const LONG_RUN_BYTES = 200_000;

/** Boundary values of lengths, counts and UTF-8. */
export const EDGE_BYTES =
  '00 01 7f 80 ff 0000 ffff ffffff7f ffffffff 00000080 ffffffff07 ffffffff0f eda080 efbbbf e381'
    .split(' ')
    .map((hex) => Buffer.from(hex, 'hex'));

export interface Material {
  /** Valid inputs. */
  readonly samples: readonly (string | Buffer)[];
  /** Pieces that mean something to the parser. */
  readonly words: readonly (string | Buffer)[];
  /** Prefer overwriting to inserting and deleting, which would invalidate every offset in the file. */
  readonly hasOffsets?: boolean;
}

/** A sample with a few changes, or now and then a jumble of words and bytes. */
export function inputFrom({ samples, words, hasOffsets }: Material, random: Random): Buffer {
  const word = (): Buffer =>
    Buffer.from(
      random.oneIn(8) ? random.pick([...EDGE_BYTES, Buffer.of(random.below(256))]) : random.pick(words),
    );
  if (random.oneIn(10)) return Buffer.concat(Array.from({ length: random.below(40) }, word));

  let input = Buffer.from(random.pick(samples));
  for (let changes = 1 + random.below(random.pick([1, 3, 8])); changes > 0; changes--) {
    const at = random.below(input.length + 1);
    const piece =
      random.oneIn(3) && at < input.length ? input.subarray(at, at + 1 + random.below(24)) : word();
    const replace = (length: number, bytes: Buffer): Buffer<ArrayBuffer> =>
      Buffer.concat([input.subarray(0, at), bytes, input.subarray(at + length)]);
    const edits = [
      () => replace(piece.length, piece),
      () => replace(1, Buffer.of((input[at] ?? 0) ^ (1 << random.below(8)))),
      () => replace(0, piece),
      () => replace(random.oneIn(6) ? input.length : 1 + random.below(8), Buffer.alloc(0)),
      () => {
        const bytes = random.oneIn(8) ? LONG_RUN_BYTES : random.below(400);
        return replace(0, Buffer.alloc(bytes - (bytes % piece.length), piece));
      },
    ];
    input = random.pick(hasOffsets && !random.oneIn(8) ? edits.slice(0, 2) : edits)();
  }
  return input;
}
