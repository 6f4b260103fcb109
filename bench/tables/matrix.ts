import { type Column, type Table } from '../table.js';
import { seededRandom } from './random.js';
import { VALUE_KINDS, type ValueKind } from './value-kinds.js';

/** For each of the benchmark's rows, so the usual million make a file of over 100 MB. */
const BYTES_PER_ROW = 105;
const SAMPLE_ROWS = 2000;
const DRAWN_TABLES = 4;

interface DrawnColumn {
  kind: ValueKind;
  /** The share of NULLs, in percent. */
  nulls: number;
}

/** A table of eight columns for each type, and some whose columns, NULLs and quoting the seed decides. */
export function matrixTables(seed: number): Table[] {
  const below = seededRandom(seed);
  const uniform = VALUE_KINDS.map((kind) =>
    tableOf(
      `all_${kind.name}`,
      Array.from({ length: 8 }, () => ({ kind, nulls: 0 })),
      false,
      seed,
    ),
  );
  const drawn = Array.from({ length: DRAWN_TABLES }, (_, at) => {
    const columns = Array.from({ length: 3 + below(40) }, () => ({
      kind: VALUE_KINDS[below(VALUE_KINDS.length)]!,
      nulls: [0, 0, 5, 50][below(4)]!,
    }));
    return tableOf(`drawn_${at + 1}`, columns, below(3) === 0, seed + at);
  });
  return [...uniform, ...drawn];
}

function tableOf(name: string, drawn: readonly DrawnColumn[], quotesAll: boolean, seed: number): Table {
  function* lines(rows: number): Generator<string> {
    const below = seededRandom(seed);
    const cell = ({ kind, nulls }: DrawnColumn): string => {
      if (below(100) < nulls) return '';
      const text = kind.value(below);
      return quotesAll || /[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
    };
    for (let row = 0; row < rows; row++) yield drawn.map(cell).join(',');
  }
  const columns = drawn.map(({ kind, nulls }, at): Column => ({
    name: `c${at + 1}`,
    postgres: kind.postgres,
    hasNulls: nulls > 0,
  }));
  const bytesPerRow = Buffer.byteLength([...lines(SAMPLE_ROWS)].join('\n')) / SAMPLE_ROWS;
  return { name, columns, share: BYTES_PER_ROW / bytesPerRow, lines };
}
