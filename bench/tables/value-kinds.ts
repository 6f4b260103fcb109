import type { Column } from '../table.js';
import type { Locale } from './locales.js';
import type { Random } from './random.js';
import { days, secondsOfDay } from './times.js';

/** A type, with realistic values at their full precision. */
export interface ValueKind extends Omit<Column, 'hasNulls'> {
  /** Gives a cell's text, before any quoting. */
  value: (below: Random) => string;
  mayNeedQuotes?: boolean;
}

const OFFSETS = ['+09', '-05', '+05:30', '+01:00', 'Z'];

/** Draws digits three at a time, which keeps the writing of a file short. */
function digitsIn(radix: number): (below: Random, count: number) => string {
  const triples = Array.from({ length: radix ** 3 }, (_, at) => at.toString(radix).padStart(3, '0'));
  return (below, count) => {
    let text = triples[below(triples.length)]!.slice(0, count % 3);
    while (text.length < count) text += triples[below(triples.length)]!;
    return text;
  };
}

const digits = digitsIn(10);
const hex = digitsIn(16);
const POWERS = Array.from({ length: 12 }, (_, exponent) => Number(`1e${exponent}`));
const measurement = (below: Random): number => (below(2) * 2 - 1) * (below(POWERS[1 + below(7)]!) / 1.3);

function listOf(count: number, separator: string, item: () => string | number): string {
  let text = String(item());
  while (--count > 0) text += separator + item();
  return text;
}

/** The fewest places that read back as the same float4. */
function float4Text(value: number): string {
  for (const power of POWERS) {
    const rounded = Math.round(value * power) / power;
    if (Math.fround(rounded) === value) return String(rounded);
  }
  return String(value);
}

const types = (postgres: string, mariadb: string, sqlite: string): Omit<Column, 'name'> => ({
  postgres,
  mariadb,
  sqlite,
});

export function valueKinds({ words, dates }: Locale): ValueKind[] {
  const phrase = (below: Random, count: number): string =>
    listOf(count, ' ', () => words[below(words.length)]!);
  const [day, second] = [days(), secondsOfDay()];
  const [localDay, localSecond] = [days(dates?.date), secondsOfDay(dates?.time)];
  const instant = (below: Random, separator: string, places: number): string =>
    `${day(below)}${separator}${second(below)}.${digits(below, places)}`;

  return [
    {
      name: 'float4',
      ...types('real', 'FLOAT', 'FLOAT4'),
      value: (below) => float4Text(Math.fround(measurement(below))),
    },
    {
      name: 'float8',
      ...types('double precision', 'DOUBLE', 'DOUBLE'),
      value: (below) => String(measurement(below) / 7),
    },
    {
      name: 'int',
      ...types('int', 'INT', 'INT4'),
      value: (below) => String(below(2 ** 24) * (below(200) - 100)),
    },
    {
      name: 'bigint',
      ...types('bigint', 'BIGINT', 'INTEGER'),
      value: (below) => `${1 + below(8)}${digits(below, 12 + below(7))}`,
    },
    {
      name: 'numeric',
      ...types('numeric(24,9)', 'DECIMAL(24,9)', 'DECIMAL_TEXT(24,9)'),
      value: (below) => `${below(2 ** 24) * below(1000)}.${digits(below, 9)}`,
    },
    { name: 'boolean', ...types('boolean', 'BOOLEAN', 'BOOLEAN'), value: (below) => (below(2) ? 't' : 'f') },
    { name: 'date', ...types('date', 'DATE', 'DATE'), pattern: dates?.date, value: localDay },
    {
      name: 'time',
      ...types('time', 'TIME(6)', 'TIME'),
      value: (below) => `${second(below)}.${digits(below, 6)}`,
    },
    {
      name: 'timestamp',
      ...types('timestamp', 'DATETIME(6)', 'DATETIME'),
      pattern: dates && `${dates.date} ${dates.time}`,
      value: (below) => (dates ? `${localDay(below)} ${localSecond(below)}` : instant(below, 'T', 6)),
    },
    {
      name: 'timestamptz',
      ...types('timestamptz', 'TIMESTAMP(6) NULL', 'TIMESTAMPTZ'),
      forMariadb: (text) => `left(${text}, 23)`,
      value: (below) => `${instant(below, ' ', 3)}+00`,
    },
    {
      name: 'offsets',
      ...types('timestamptz', 'TIMESTAMP(6) NULL', 'TIMESTAMPTZ'),
      forMariadb: (text) =>
        `convert_tz(left(${text}, 23), rpad(replace(substr(${text}, 24), 'Z', '+00'), 6, ':00'), '+00:00')`,
      value: (below) => instant(below, 'T', 3) + OFFSETS[below(OFFSETS.length)]!,
    },
    {
      name: 'varchar',
      ...types('varchar(30)', 'VARCHAR(30)', 'VARCHAR(30)'),
      mayNeedQuotes: true,
      value: (below) => phrase(below, 1 + below(3)),
    },
    {
      name: 'uuid',
      ...types('uuid', 'CHAR(36)', 'UUID'),
      value: (below) =>
        `${hex(below, 8)}-${hex(below, 4)}-${hex(below, 4)}-${hex(below, 4)}-${hex(below, 12)}`,
    },
    {
      name: 'bytea',
      ...types('bytea', 'BLOB', 'BLOB'),
      forMariadb: (text) => `unhex(substr(${text}, 3))`,
      value: (below) => `\\x${hex(below, 2 * (8 + below(48)))}`,
    },
    {
      name: 'jsonb',
      ...types('jsonb', 'JSON', 'JSON_TEXT'),
      mayNeedQuotes: true,
      value: (below) =>
        JSON.stringify({
          id: below(1e7),
          note: phrase(below, 2),
          tags: [below(99), below(99)],
          ok: below(2) > 0,
        }),
    },
    {
      name: 'array',
      ...types('int[]', 'TEXT', 'TEXT'),
      mayNeedQuotes: true,
      value: (below) => `{${listOf(1 + below(8), ',', () => below(1e6))}}`,
    },
  ];
}
