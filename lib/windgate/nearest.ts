import { closest, distance } from 'fastest-levenshtein';

/** The known word that `word` may be a misspelling of. */
function nearest(word: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const folded = known.map((each) => each.toLowerCase());
  const best = closest(word.toLowerCase(), folded);
  const isNear = distance(word.toLowerCase(), best) <= Math.max(2, word.length / 3);
  return isNear ? known[folded.indexOf(best)] : undefined;
}

/** Returns a suggestion to append to a message about an unknown word, or an empty string. */
export function didYouMean(word: string, known: readonly string[], prefix = ''): string {
  const meant = nearest(word, known);
  return meant === undefined ? '' : `; did you mean ${prefix}${meant}?`;
}
