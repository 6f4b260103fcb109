/** Turns a big-endian number of 16 bytes into a little-endian one, or back. */
export function reversed(value: v128): v128 {
  return i8x16.shuffle(value, value, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
}
