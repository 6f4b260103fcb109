import { doubleText } from '../../dist/lib/core/floats/text.js';

/** The same values on every run: random bit patterns, computed values, and the neighbours of powers of two and ten. */
export function* doubles(count) {
  let state = 1;
  const word = () => ((state ^= state << 13), (state ^= state >>> 17), (state ^= state << 5) >>> 0);
  const view = new DataView(new ArrayBuffer(8));
  for (let made = 0; made < count; made++) {
    view.setUint32(0, word());
    view.setUint32(4, word());
    yield* [
      view.getFloat64(0),
      view.getFloat32(4),
      (word() % 1e6) / 1.3,
      (word() % 1e6) / 1000,
      word() * 2 ** ((word() % 80) - 40),
    ];
  }
  for (let power = -330; power <= 330; power += Math.ceil(1000 / count))
    for (const base of [2 ** power, Number(`1e${power}`)])
      yield* [0, 2 ** -52, -(2 ** -53), 2 ** -23, -(2 ** -24)].map((step) => base * (1 + step));
  yield* [-0, Number.NaN, Number.MIN_VALUE, Number.MAX_VALUE, 9007199254740992, 5e-324, 1e23];
}

/** As printf and the databases spell a value. */
export const spellings = (value) => [
  doubleText(value),
  ...[7, 9, 16, 17, 19].map((digits) => value.toPrecision(digits)),
  value.toFixed(6),
  value.toExponential().toUpperCase(),
];
