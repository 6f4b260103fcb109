// A log outlives the data and has other readers, so it gives a bad row's place and cause but none of its values.

const HIDDEN = '<value>';

/** What `quoted` gives. */
const QUOTED = /"(?:[^"\\]|\\.)*"(?:\.\.\.)?/g;

/** A sentence about a row without its quoted text, which may be a value. */
export function withoutQuoted(sentence: string): string {
  return sentence.replace(QUOTED, HIDDEN);
}

/** A warning quotes names, and as an example at most a number or a date. A column's name may be one too. */
export function withoutExamples(warning: string): string {
  return warning.replace(QUOTED, (text, at: number) => {
    const isExample = /\d/.test(text) && !/\p{L}/u.test(text) && !warning.endsWith('column ', at);
    return isExample ? HIDDEN : text;
  });
}

/** Another author's words, without these values wherever one stands by itself. */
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
