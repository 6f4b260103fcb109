/** A repeatable source of integers from 0 up to, but excluding, `limit`. */
export type Random = (limit: number) => number;

export function seededRandom(seed: number): Random {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1103515245) + 12345) | 0;
    // The low bits repeat soon, which a compressor or a branch predictor would learn.
    return Math.floor(((state >>> 0) / 2 ** 32) * limit);
  };
}
