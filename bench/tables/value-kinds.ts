/** A type of PostgreSQL, with realistic values at their full precision. */
export interface ValueKind {
  name: string;
  postgres: string;
  /** Gives a cell's text, before any quoting. */
  value(below: Random): string;
}

type Random = (limit: number) => number;

const WORDS =
  'order été naïve "rush" O\'Neil, São Zürich depot invoice 東京 pending returned net gross'.split(' ');
const OFFSETS = ['+09', '-05', '+05:30', '+01:00', 'Z'];

const digits = (below: Random, count: number): string =>
  Array.from({ length: count }, () => below(10)).join('');
const hex = (below: Random, count: number): string =>
  Array.from({ length: count }, () => below(16).toString(16)).join('');
const words = (below: Random, count: number): string =>
  Array.from({ length: count }, () => WORDS[below(WORDS.length)]).join(' ');
const measurement = (below: Random): number => (below(2) * 2 - 1) * (below(10 ** (1 + below(7))) / 1.3);

/** Between 1990 and 2030, with milliseconds, as `toISOString` gives it but without the zone. */
const instant = (below: Random): string =>
  new Date(631_152_000_000 + below(14_610) * 86_400_000 + below(86_400) * 1000 + below(1000))
    .toISOString()
    .slice(0, -1);

/** The fewest digits that read back, as PostgreSQL prints a float4. */
function float4Text(value: number): string {
  for (let precision = 6; ; precision++) {
    const shortest = Number(value.toPrecision(precision));
    if (Math.fround(shortest) === value) return String(shortest);
  }
}

export const VALUE_KINDS: readonly ValueKind[] = [
  { name: 'float4', postgres: 'real', value: (below) => float4Text(Math.fround(measurement(below))) },
  { name: 'float8', postgres: 'double precision', value: (below) => String(measurement(below) / 7) },
  { name: 'int', postgres: 'int', value: (below) => String(below(2 ** 24) * (below(200) - 100)) },
  { name: 'bigint', postgres: 'bigint', value: (below) => `${1 + below(8)}${digits(below, 12 + below(7))}` },
  {
    name: 'numeric',
    postgres: 'numeric(24,9)',
    value: (below) => `${below(2 ** 24) * below(1000)}.${digits(below, 9)}`,
  },
  { name: 'boolean', postgres: 'boolean', value: (below) => (below(2) ? 't' : 'f') },
  { name: 'date', postgres: 'date', value: (below) => instant(below).slice(0, 10) },
  { name: 'time', postgres: 'time', value: (below) => instant(below).slice(11) + digits(below, 3) },
  { name: 'timestamp', postgres: 'timestamp', value: (below) => instant(below) + digits(below, 3) },
  {
    name: 'timestamptz',
    postgres: 'timestamptz',
    value: (below) => `${instant(below).replace('T', ' ')}+00`,
  },
  {
    name: 'offsets',
    postgres: 'timestamptz',
    value: (below) => instant(below) + OFFSETS[below(OFFSETS.length)]!,
  },
  { name: 'varchar', postgres: 'varchar(30)', value: (below) => words(below, 1 + below(3)) },
  {
    name: 'uuid',
    postgres: 'uuid',
    value: (below) => [8, 4, 4, 4, 12].map((count) => hex(below, count)).join('-'),
  },
  { name: 'bytea', postgres: 'bytea', value: (below) => `\\x${hex(below, 2 * (8 + below(48)))}` },
  {
    name: 'jsonb',
    postgres: 'jsonb',
    value: (below) =>
      JSON.stringify({
        id: below(1e7),
        note: words(below, 2),
        tags: [below(99), below(99)],
        ok: below(2) > 0,
      }),
  },
  {
    name: 'array',
    postgres: 'int[]',
    value: (below) => `{${Array.from({ length: 1 + below(8) }, () => below(1e6)).join(',')}}`,
  },
];
