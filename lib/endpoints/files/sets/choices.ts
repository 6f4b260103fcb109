const MAX_PATHS = 10_000;
const MAX_EXPANDED_CHARACTERS = 2_000_000;

type Refusal = (reason: string) => Error;

/** Refuses a pattern that expands to too many paths or characters. */
export function checkExpansion(paths: number, characters: number, refusal: Refusal): void {
  if (paths > MAX_PATHS) throw refusal(`has more than ${MAX_PATHS} choices`);
  if (characters > MAX_EXPANDED_CHARACTERS)
    throw refusal(`expands to more than ${MAX_EXPANDED_CHARACTERS} characters`);
}

/** Returns every combination of one choice from each part, in order. */
export function expandChoices(parts: readonly (readonly string[])[], refusal: Refusal): string[] {
  let paths = [''];
  // Parts with one choice are joined first and appended once, because a pattern may have thousands of them.
  let common = '';
  for (const choices of parts) {
    if (choices.length === 1) common += choices[0];
    else [paths, common] = [joined(paths, common, choices, refusal), ''];
  }
  return joined(paths, common, [''], refusal);
}

export function lengthOf(texts: readonly string[]): number {
  return texts.reduce((sum, { length }) => sum + length, 0);
}

function joined(starts: string[], middle: string, ends: readonly string[], refusal: Refusal): string[] {
  const count = starts.length * ends.length;
  const characters = lengthOf(starts) * ends.length + middle.length * count + lengthOf(ends) * starts.length;
  checkExpansion(count, characters, refusal);
  return starts.flatMap((start) => ends.map((end) => start + middle + end));
}
