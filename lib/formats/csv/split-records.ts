import type { CsvDialect } from './dialect.js';

export interface TextRecord {
  /** The fields without their enclosing quotes, and not unescaped. */
  readonly cells: readonly string[];
  /** The same with their quotes. */
  readonly fields: readonly string[];
  /** The number of lines before it. */
  readonly linesBefore: number;
}

/** A lenient parser for guessing the layout of a few lines. Records may have any width, and it never fails. */
export function splitRecords(text: string, { delimiter, quote, escape, comment }: CsvDialect): TextRecord[] {
  const records: TextRecord[] = [];
  const lineEnd = /\r\n?|\n|$/g;
  const fieldEnd = new RegExp(`${delimiter.replace(/[^\w]/g, '\\$&')}|${lineEnd.source}`, 'g');

  /** The offset after the quoted part of a field, if it has one. */
  function afterQuotes(start: number): number {
    const first = text[start] === ' ' && delimiter !== ' ' ? start + 1 : start;
    if (!quote || text[first] !== quote) return start;
    for (let at = first + 1; at < text.length; at++) {
      if (text[at] === escape && (text[at + 1] === quote || text[at + 1] === escape)) at++;
      else if (text[at] === quote) return at + 1;
    }
    return text.length;
  }

  for (let at = 0, linesBefore = 0; at < text.length;) {
    const start = at;
    const isComment = comment !== undefined && text.startsWith(comment, at);
    const end = isComment ? lineEnd : fieldEnd;
    const fields: string[] = [];
    for (let mark = delimiter; mark === delimiter; at = end.lastIndex) {
      end.lastIndex = afterQuotes(at);
      const match = end.exec(text)!;
      fields.push(text.slice(at, match.index));
      mark = match[0];
    }
    const cells = fields.map((field) =>
      quote && field.trim().startsWith(quote) ? field.trim().slice(1, -1) : field,
    );
    if (!isComment) records.push({ cells, fields, linesBefore });
    linesBefore += text.slice(start, at).match(/\r\n?|\n/g)?.length ?? 0;
  }
  return records;
}
