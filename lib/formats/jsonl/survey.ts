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
import { Layout } from './layout.js';
import type { Scanner } from './scanner.js';
import { isEscapedString, isNull } from './value-check.js';
import type { Piece } from './whole-lines.js';
import { type Widen, widenBy } from './widener.js';

export interface InferredColumn extends SourceColumn {
  /** It is TEXT only for want of a value, so the next file may give it any type. */
  readonly onlyNull?: boolean;
  readonly seenWhole?: number;
  /** Kept for a later file, which may make the source a wide one. */
  readonly textSize?: TextSize;
}

interface Finding extends DecimalSize, TextSize {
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
export class Survey {
  rows = 0;
  bytes = 0;
  private readonly scanner: Scanner;
  private readonly inference: Inference;
  private readonly findings: Finding[];
  private readonly layout: Layout;

  constructor(scanner: Scanner, inference: Inference, settled: readonly InferredColumn[] = []) {
    const { chosen } = inference;
    this.scanner = scanner;
    this.inference = inference;
    this.findings =
      settled.length > 0
        ? settled.map(({ name, type, onlyNull, seenWhole = 0, seenScale = 0, textSize }) => ({
            ...unseen(name),
            ...textSize,
            type: onlyNull ? undefined : type,
            seenWhole,
            seenScale,
          }))
        : (chosen ?? []).map(unseen);
    this.layout = new Layout(namesOf(this.findings), chosen !== undefined, scanner);
  }

  get columns(): InferredColumn[] {
    const isWide = this.findings.length > WIDE_COLUMNS;
    return this.findings.map(({ name, type, seenWhole, seenScale, seenLength, seenAscii }) => ({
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

  see(piece: Piece): void {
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
      let column = this.layout.columnOf(key);
      if (column < 0 && !chosen) column = key.column = this.findings.push(unseen(key.name)) - 1;
      const start = values[2 * member]!;
      const end = values[2 * member + 1]!;
      if (column < 0 || isNull(bytes, start)) continue;
      const finding = this.findings[column]!;
      if (isPlain) finding.seenLength = Math.max(finding.seenLength, end - start);
      else widenText(finding, bytes, start, end);
      // An escape may stand for any character.
      if (isEscapedString(bytes, start)) finding.seenAscii = false;
      if (!widen) continue;
      finding.type = widen(finding.type, bytes, start, end);
      if (finding.type !== 'LONG' && finding.type !== 'DECIMAL') continue;
      widenBy(finding, bytes, start, end);
      if (!fitsEveryTarget(finding)) finding.type = 'JSON';
    }
  }
}

function unseen(name: string): Finding {
  return { name, type: undefined, seenWhole: 0, seenScale: 0, seenLength: 0, seenAscii: true };
}
