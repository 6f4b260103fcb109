import type { Column, Table } from '../table.js';
import { CHARSETS, DATE_SPELLINGS, type Locale, PLAIN } from './locales.js';
import { seededRandom } from './random.js';
import { type ValueKind, valueKinds } from './value-kinds.js';

/** For each of the benchmark's rows, so the usual million make a file of over 100 MB. */
const BYTES_PER_ROW = 105;
const SAMPLE_ROWS = 2000;

interface Design {
  name: string;
  /** `nulls` is the share of NULLs, in percent. */
  columns: readonly { kind: ValueKind; nulls: number }[];
  locale: Locale;
  quotesAll: boolean;
  seed: number;
}

/** A table of eight columns for each type. */
export function uniformTables(seed: number): Table[] {
  return valueKinds(PLAIN).map((kind) => {
    const columns = Array.from({ length: 8 }, () => ({ kind, nulls: 0 }));
    return tableOf({ name: `all_${kind.name}`, columns, locale: PLAIN, quotesAll: false, seed });
  });
}

/** A table in each charset, whose columns, NULLs, quoting and spelling of dates the seed decides. */
export function drawnTables(seed: number): Table[] {
  const below = seededRandom(seed);
  return CHARSETS.map((charset, at) => {
    const locale = { ...charset, dates: DATE_SPELLINGS[below(DATE_SPELLINGS.length)] };
    const kinds = valueKinds(locale);
    const columns = Array.from({ length: 3 + below(40) }, () => ({
      kind: kinds[below(kinds.length)]!,
      nulls: [0, 0, 5, 50][below(4)]!,
    }));
    return tableOf({ name: `drawn_${at + 1}`, columns, locale, quotesAll: below(3) === 0, seed: seed + at });
  });
}

function tableOf({ name, columns, locale: { charset, dates }, quotesAll, seed }: Design): Table {
  function* lines(rows: number): Generator<string> {
    const below = seededRandom(seed);
    const cell = ({ kind, nulls }: Design['columns'][number]): string => {
      if (nulls > 0 && below(100) < nulls) return '';
      const text = kind.value(below);
      if (kind.mayNeedQuotes && /[",]/.test(text)) return `"${text.replaceAll('"', '""')}"`;
      return quotesAll ? `"${text}"` : text;
    };
    for (let row = 0; row < rows; row++) {
      let line = cell(columns[0]!);
      for (let at = 1; at < columns.length; at++) line += `,${cell(columns[at]!)}`;
      yield line;
    }
  }
  const bytesPerRow = Buffer.byteLength([...lines(SAMPLE_ROWS), ''].join('\n')) / SAMPLE_ROWS;
  return {
    name,
    columns: columns.map(({ kind, nulls }, at): Column => ({
      ...kind,
      name: `c${at + 1}`,
      hasNulls: nulls > 0,
    })),
    charset,
    dates,
    share: BYTES_PER_ROW / bytesPerRow,
    lines,
  };
}
