import { RESULTS } from './values/results';

/** Where the areas start. Below it are the kernels' tables. */
export function areasStart(): usize {
  return (__heap_base + 63) & ~63;
}

export function resultsStart(): usize {
  return RESULTS;
}
