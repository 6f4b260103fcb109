import { parseDecimal, withoutTrailingZeros } from '../../../lib/core/numbers.js';
import { exactJsonNumbers, type Validator } from '../../shared/validators.js';

// Values that the server would store as something else, with no error.

/** A NUMBER is at most 20 digits of base 100, from 1e-130 to below 1e126. A FLOAT may keep fewer decimal ones. */
export function numberSurvives(mostDigits = 40): Validator {
  return (text) => {
    if (text.length < Math.min(mostDigits, 38) && !/e/i.test(text)) return undefined;
    const { digits, exponent } = withoutTrailingZeros(parseDecimal(text)!);
    const first = exponent + digits.length - 1;
    if (first > 125 || first < -130) return "is out of the range of Oracle's numbers";
    const pairs = Math.floor(first / 2) - Math.floor(exponent / 2) + 1;
    return pairs > 20 || digits.length > mostDigits ? 'has more digits than the column keeps' : undefined;
  };
}

/** The server moves these ten days to the 15th. */
export const inCalendar: Validator = (text) =>
  /^1582-10-(?:0[5-9]|1[0-4])/.test(text) ? "is a day that Oracle's calendar lacks" : undefined;

export function placesAtMost(places: number): Validator {
  const tooFine = new RegExp(String.raw`\.\d{${places}}0*[1-9]`);
  return (text) =>
    tooFine.test(text) ? `has more than the column's ${places} digits after the seconds` : undefined;
}

/** The JSON type keeps a number as a NUMBER. */
export const jsonNumbersSurvive = exactJsonNumbers(
  (token) => numberSurvives(38)(token) === undefined,
  'CLOB',
);
