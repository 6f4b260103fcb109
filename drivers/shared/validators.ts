import type { Limits } from '../../lib/core/target-column.js';

/** Returns why a column cannot store the text exactly, or undefined if it can. */
export type Validator = NonNullable<Limits['validate']>;

/** Refuses a JSON document that has a number which the server would round. `textType` is the type to suggest. */
export function exactJsonNumbers(isExact: (number: string) => boolean, textType: string): Validator {
  return (text) => {
    for (const [token] of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g)) {
      if (!token.startsWith('"') && !isExact(token))
        return `has the number "${token.slice(0, 40)}", which a JSON column would round; a ${textType} column keeps it`;
    }
    return undefined;
  };
}
