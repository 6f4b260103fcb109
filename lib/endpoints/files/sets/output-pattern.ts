import { randomInt } from 'node:crypto';
import type { Batch } from '../../../core/batch.js';
import { findColumns } from '../../../core/names.js';
import type { TargetColumn } from '../../../core/target-column.js';
import type { Level } from './level.js';
import { checkedPattern } from './set-path.js';
import { valueFormat } from './value-format.js';

type Part = string | { column: string; format: string | undefined } | { least: number; most: number };

/** Direct I/O puts a task's number for `*`. */
const TASK = '0000';

const TOKEN = /\{([^{}:]*)(?::([^{}]*))?\}|\[(\d+)\.{2,3}(\d+)(?::[^\]]*)?\]|[^]/g;

/** Percent-encoded, as Hive does in the names of partitions. */
const UNSAFE_IN_NAME = /[/\\%:\p{Cc}]/gu;

/** Direct I/O's pattern of output, which gives each row the name of its file. */
export class OutputPattern {
  /** The name of the only file, if the pattern has nothing that varies. */
  readonly constant: string | undefined;
  readonly hasTask: boolean;
  /** The literal texts around each `*`. */
  readonly aroundTask: readonly string[];
  private readonly parts: readonly Part[];

  constructor(readonly text: string) {
    const refusal = checkedPattern(text, 'out');
    const levels = text.split('/').filter((level) => level !== '' && level !== '.');
    if (levels.includes('..')) throw refusal('leaves its base path');
    if (levels.length === 0 || text.endsWith('/')) throw refusal('names no file');
    const tokens = [...levels.join('/').matchAll(TOKEN)];
    const parts: Part[] = [];
    for (const [token, column, format, least, most] of tokens) {
      if (token === '{' || token === '}') throw refusal('has an unmatched brace');
      if (column === '' || format === '')
        throw refusal(`has ${token}, which needs a column, or a column and a format`);
      if (column !== undefined) parts.push({ column: column.trim(), format });
      else if (least === undefined)
        parts.push(
          (typeof parts.at(-1) === 'string' ? (parts.pop() as string) : '') + (token === '*' ? TASK : token),
        );
      else if (Number(least) < Number(most) && Number(most) < 2 ** 31)
        parts.push({ least: Number(least), most: Number(most) });
      else throw refusal(`has ${token}, which must go from a smaller number to a larger one`);
    }
    this.parts = parts;
    this.hasTask = tokens.some(([token]) => token === '*');
    this.aroundTask = levels.join('/').split('*');
    this.constant = parts.length === 1 && typeof parts[0] === 'string' ? parts[0] : undefined;
    if (this.hasTask && this.constant === undefined)
      throw refusal('has a * together with a value or a range');
  }

  get wantsTypes(): boolean {
    return this.parts.some(
      (part) => typeof part === 'object' && 'column' in part && part.format !== undefined,
    );
  }

  /** The file names as a pattern, with a wildcard for each part that varies. */
  get levels(): Level[] {
    // No pattern holds a control character, so one can stand for what varies.
    const shapes = this.parts.map((part) =>
      typeof part === 'string' ? part : (('format' in part && part.format) || '_').replace(/[^/]+/g, '\0'),
    );
    return shapes
      .join('')
      .split('/')
      .map((level) => level.split('\0'));
  }

  namer(columns: readonly TargetColumn[]): (batch: Batch, row: number) => string {
    const pieces = this.parts.map((part): ((batch: Batch, row: number) => string) => {
      if (typeof part === 'string') return () => part;
      if ('least' in part) return () => String(randomInt(part.least, part.most + 1));
      const index = findColumns([part.column], columns, `the source of ${this.text}`)[0]!;
      // Slashes in a format are not escaped, so that the user can make folders with them.
      const spell = part.format === undefined ? escaped : valueFormat(columns[index]!, part.format, escaped);
      return (batch, row) => {
        const text = batch.text(2 * (row * batch.width + index));
        return text === null ? 'null' : spell(text);
      };
    });
    return (batch, row) => {
      let name = '';
      for (const piece of pieces) name += piece(batch, row);
      return name.replace(/(?<=^|\/)\.\.?(?=\/|$)/g, (dots) => '%2E'.repeat(dots.length));
    };
  }
}

function escaped(text: string): string {
  return text.replace(UNSAFE_IN_NAME, (character) => encodeURIComponent(character));
}
