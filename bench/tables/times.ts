import type { Random } from './random.js';

const FIRST_DAY = Date.UTC(1990, 0, 1);
const DAYS = 14_610;
const DAY_SECONDS = 86_400;
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

const padded = (value: number): string => String(value).padStart(2, '0');

const FIELDS: Record<string, (time: Date) => string> = {
  '%Y': (time) => String(time.getUTCFullYear()),
  '%m': (time) => padded(time.getUTCMonth() + 1),
  '%b': (time) => MONTHS[time.getUTCMonth()]!,
  '%d': (time) => padded(time.getUTCDate()),
  '%H': (time) => padded(time.getUTCHours()),
  '%I': (time) => padded(time.getUTCHours() % 12 || 12),
  '%M': (time) => padded(time.getUTCMinutes()),
  '%S': (time) => padded(time.getUTCSeconds()),
  '%p': (time) => (time.getUTCHours() < 12 ? 'AM' : 'PM'),
};

/** Draws days from 1990 to 2029, in a pattern of `strftime`. */
export function days(pattern = '%Y-%m-%d'): (below: Random) => string {
  return steps(pattern, DAYS, DAY_SECONDS);
}

export function secondsOfDay(pattern = '%H:%M:%S'): (below: Random) => string {
  return steps(pattern, DAY_SECONDS, 1);
}

function steps(pattern: string, count: number, seconds: number): (below: Random) => string {
  let texts: (string | undefined)[] | undefined;
  return (below) => {
    const step = below(count);
    texts ??= Array.from({ length: count });
    return (texts[step] ??= spelled(new Date(FIRST_DAY + 1000 * seconds * step), pattern));
  };
}

function spelled(time: Date, pattern: string): string {
  return pattern.replace(/%./g, (field) => FIELDS[field]!(time));
}
