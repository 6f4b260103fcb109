import type { Validator } from '../../shared/validators.js';

// Values that the server would store as something else, or refuse by rolling back the whole transaction.

export function unitsAtMost(count: number): Validator {
  return (text) =>
    text.length > count ? `takes ${text.length} UTF-16 units, and the column holds ${count}` : undefined;
}

export function unpadded(count: number): Validator {
  return (text) =>
    text.length < 2 + 2 * count ? `would be padded to the column's ${count} bytes` : undefined;
}

export const noTrailingSpace: Validator = (text) =>
  text.endsWith(' ') ? 'ends in a space, which a column made with ANSI_PADDING OFF would drop' : undefined;

export const noTrailingZero: Validator = (text) =>
  text.endsWith('00')
    ? 'ends in a zero byte, which a column made with ANSI_PADDING OFF would drop'
    : undefined;

export const objectOrArray: Validator = (text) =>
  /^\s*[[{]/.test(text) ? undefined : 'is not an object or an array, which are all that a json column holds';

/** Money is a signed integer of ten-thousandths. */
export function moneyOf(bits: number): Validator {
  return (text) => {
    const [whole, fraction = ''] = text.split('.');
    const units = BigInt(whole + fraction.padEnd(4, '0').slice(0, 4));
    return BigInt.asIntN(bits, units) === units ? undefined : 'is out of the range of this money column';
  };
}

/** The server has no subnormal numbers. */
export function zeroOrAtLeast(smallest: number, round = (value: number): number => value): Validator {
  return (text) => {
    const size = Math.abs(round(Number(text)));
    return size > 0 && size < smallest ? 'is too close to zero for this database' : undefined;
  };
}

export const datetimeOnly: Validator = (text) => {
  if (text < '1753') return 'is before 1753, where a datetime column starts';
  return /\.\d\d[^037]/.test(text)
    ? 'would be rounded, as the milliseconds of a datetime column end in 0, 3 or 7'
    : undefined;
};

export const smallDatetimeOnly: Validator = (text) => {
  if (text < '1900' || text >= '2079-06-07') return 'is out of the range of a smalldatetime column';
  return text.endsWith(':00') ? undefined : 'has seconds, which a smalldatetime column would round';
};
