import { isAscii } from 'node:buffer';
import type { SourceColumn } from '../../core/contracts/source.js';
import {
  type DecimalSize,
  fitsEveryTarget,
  type TextSize,
  TIME_SCALE,
  WIDE_COLUMNS,
  widenText,
} from '../../core/guessed-size.js';
import { namesOf } from '../../core/names.js';
import type { TypeName } from '../../core/types.js';
import { KeyColumns } from './key-columns.js';
import type { Scanner } from './scanner.js';
import { isEscapedString, isNull } from './value-check.js';
import type { Lines } from './whole-lines.js';
import { type Widen, widenBy } from './widener.js';

export interface InferredColumn extends SourceColumn {
  /** The column is TEXT only because all its values were null, so a later file may give it any type. */
  readonly onlyNull?: boolean;
  readonly seenWhole?: number;
  /** Kept in case a later file takes the source past `WIDE_COLUMNS`. */
  readonly textSize?: TextSize;
}

interface ColumnStats extends DecimalSize, TextSize {
  readonly name: string;
  type: TypeName | undefined;
}

export interface Inference {
  /** The only keys to read, if the user chose them. */
  readonly chosen: readonly string[] | undefined;
  /** Absent if every column is to be TEXT. */
  readonly widen: Widen | undefined;
}

/** Widens columns to fit the good lines of a file. */
export class ColumnInferrer {
  rows = 0;
  bytes = 0;
  private readonly stats: ColumnStats[];
  private readonly keyColumns: KeyColumns;

  constructor(
    private readonly scanner: Scanner,
    private readonly inference: Inference,
    inferred: readonly InferredColumn[] = [],
  ) {
    const { chosen } = inference;
    this.stats =
      inferred.length > 0
        ? inferred.map(({ name, type, onlyNull, seenWhole = 0, seenScale = 0, textSize }) => ({
            ...emptyStats(name),
            ...textSize,
            type: onlyNull ? undefined : type,
            seenWhole,
            seenScale,
          }))
        : (chosen ?? []).map(emptyStats);
    this.keyColumns = new KeyColumns(namesOf(this.stats), chosen !== undefined, scanner);
  }

  get columns(): InferredColumn[] {
    const isWide = this.stats.length > WIDE_COLUMNS;
    return this.stats.map(({ name, type, seenWhole, seenScale, seenLength, seenAscii }) => ({
      name,
      type: type ?? 'TEXT',
      cells: 'unchecked',
      provisional: true,
      seenWhole,
      textSize: { seenLength, seenAscii },
      ...(isWide && [undefined, 'TEXT', 'DECIMAL'].includes(type) && { seenLength, seenAscii }),
      ...(type === undefined && { onlyNull: true }),
      ...(type === 'DECIMAL' && { seenScale }),
      ...((type === 'DATETIME' || type === 'TIMESTAMPTZ') && { scale: TIME_SCALE }),
    }));
  }

  see(piece: Lines): void {
    this.bytes += piece.size;
    const isPlain = isAscii(piece.bytes.subarray(0, piece.size));
    for (this.scanner.load(piece); this.scanner.next(); this.rows++)
      if (!this.scanner.fault) this.seeLine(piece.bytes, isPlain);
  }

  private seeLine(bytes: Buffer, isPlain: boolean): void {
    const { keys, values, count } = this.scanner;
    const { chosen, widen } = this.inference;
    for (let member = 0; member < count; member++) {
      const key = keys[member]!;
      let column = this.keyColumns.columnOf(key);
      if (column < 0 && !chosen) column = key.column = this.stats.push(emptyStats(key.name)) - 1;
      const start = values[2 * member]!;
      const end = values[2 * member + 1]!;
      if (column < 0 || isNull(bytes, start)) continue;
      const stat = this.stats[column]!;
      if (isPlain) stat.seenLength = Math.max(stat.seenLength, end - start);
      else widenText(stat, bytes, start, end);
      // An escape may stand for any character.
      if (isEscapedString(bytes, start)) stat.seenAscii = false;
      if (!widen) continue;
      stat.type = widen(stat.type, bytes, start, end);
      if (stat.type !== 'LONG' && stat.type !== 'DECIMAL') continue;
      widenBy(stat, bytes, start, end);
      if (!fitsEveryTarget(stat)) stat.type = 'JSON';
    }
  }
}

function emptyStats(name: string): ColumnStats {
  return { name, type: undefined, seenWhole: 0, seenScale: 0, seenLength: 0, seenAscii: true };
}
