import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { type Pair, parseLines } from 'dot-properties';
import { codeOf, messageOf, WindlassError } from '../core/errors.js';

/** In the order of the file. The last of a repeated key gives its value. */
export type Properties = ReadonlyMap<string, { readonly value: string; readonly line: number }>;

/** Parses Java's properties format, as UTF-8 if the bytes are valid UTF-8, and otherwise as ISO-8859-1. */
export function parseProperties(bytes: Buffer): Properties {
  // dot-properties recognizes a continued line only if it ends in LF.
  const text = (isUtf8(bytes) ? new TextDecoder().decode(bytes) : bytes.toString('latin1')).replace(
    /\r\n?/g,
    '\n',
  );
  const pairs = parseLines(text, true).filter((node): node is Required<Pair> => node.type === 'PAIR');
  let line = 1;
  let counted = 0;
  return new Map(
    pairs.map(({ key, value, range: [start] }) => {
      line += text.slice(counted, start).split('\n').length - 1;
      counted = start;
      return [key, { value, line }];
    }),
  );
}

/** `what` names the file in messages. */
export async function readProperties(path: string, what: string): Promise<Properties> {
  try {
    return parseProperties(await readFile(path));
  } catch (cause) {
    const reason = codeOf(cause) === 'ENOENT' ? 'there is no such file' : messageOf(cause);
    throw new WindlassError('USAGE', `cannot read ${what} ${path}: ${reason}`, { cause });
  }
}
