// Logs outlive the data and have other readers, so they give a bad row's position and cause but none of its values.

const HIDDEN = '<value>';

/** Matches the output of `quoted`. */
const QUOTED = /"(?:[^"\\]|\\.)*"(?:\.\.\.)?/g;

/** Hides all quoted text in a message about a row, because it may be a value. */
export function withoutQuoted(sentence: string): string {
  return sentence.replace(QUOTED, HIDDEN);
}

/** Hides the quoted numbers and dates that a warning gives as examples. Quoted names stay, even a numeric column name. */
export function withoutExamples(warning: string): string {
  return warning.replace(QUOTED, (text, at: number) => {
    const isExample = /\d/.test(text) && !/\p{L}/u.test(text) && !warning.endsWith('column ', at);
    return isExample ? HIDDEN : text;
  });
}

/** Hides the given values, and all quoted text, in a message from a server or from a user's code. */
export function withoutValues(sentence: string, values: readonly string[]): string {
  const patterns = values
    .filter((value) => value.trim() !== '' && sentence.includes(value))
    .toSorted((a, b) => b.length - a.length)
    .map((value) => value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const rest =
    patterns.length === 0
      ? sentence
      : sentence.replace(new RegExp(`(?<!\\w)(?:${patterns.join('|')})(?!\\w)`, 'g'), HIDDEN);
  return withoutQuoted(rest);
}
