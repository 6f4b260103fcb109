import { DatePart } from '../kernel-codes.js';

export const MAX_PATTERN_BYTES = 256;

/** Each run of letters that the kernel reads, with its part. */
const PARTS: readonly (readonly [RegExp, DatePart])[] = [
  [/^yyyy$/, DatePart.Year],
  [/^MM?$/, DatePart.Month],
  [/^MMM+$/, DatePart.MonthName],
  [/^dd?$/, DatePart.Day],
  [/^HH?$/, DatePart.Hour],
  [/^hh?$/, DatePart.HourOfHalf],
  [/^a+$/, DatePart.Half],
  [/^mm$/, DatePart.Minute],
  [/^ss$/, DatePart.Second],
  [/^S+$/, DatePart.Fraction],
  [/^[XZ]+$/, DatePart.Offset],
];

/** Compiles the tokens of a date pattern for the kernel, unless it would read them in another way or not at all. */
export function compilePattern(
  tokens: readonly string[],
  unquote: (token: string) => string,
): Uint8Array | undefined {
  const code: number[] = [];
  const letters = new Set<string>();
  for (const [index, token] of tokens.entries()) {
    if (!/^[a-zA-Z]/.test(token)) {
      for (const byte of Buffer.from(unquote(token))) code.push(DatePart.Literal, byte);
      continue;
    }
    const part = PARTS.find(([form]) => form.test(token))?.[1];
    // A field before digits has a fixed width, and the kernel reads one of a single letter or a fraction greedily.
    const isGreedy = token.length === 1 || part === DatePart.Fraction;
    const isBeforeDigits = /^(?:[ydHhmsS]|M{1,2}$)/.test(tokens[index + 1] ?? '');
    if (part === undefined || letters.has(token[0]!.replace('Z', 'X')) || (isGreedy && isBeforeDigits))
      return undefined;
    letters.add(token[0]!.replace('Z', 'X'));
    code.push(part, Math.min(token.length, 4));
  }
  const hasHour = letters.has('H') !== letters.has('h');
  if (!hasHour && ['H', 'm', 's', 'S', 'X'].some((letter) => letters.has(letter))) return undefined;
  return code.length < MAX_PATTERN_BYTES ? Uint8Array.from([...code, DatePart.End]) : undefined;
}
