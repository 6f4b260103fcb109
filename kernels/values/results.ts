export const RESULTS = memory.data(32, 16);

/** Sets one of the eight numbers that `kernelResults()` gives. */
export function setResult(index: i32, value: usize): void {
  store<u32>(RESULTS + 4 * index, value);
}
