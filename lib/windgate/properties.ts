import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { type Pair, parseLines } from 'dot-properties';
import { codeOf, messageOf, WindlassError } from '../core/errors.js';

/** In the order of the file. The last of a repeated key gives its value. */
export type Properties = ReadonlyMap<string, { readonly value: string; readonly line: number }>;

/** Java's format, in UTF-8 if the bytes are that and else in ISO-8859-1, whose accents are not valid UTF-8. */
export function parseProperties(bytes: Buffer): Properties {
  // The parser knows a continued line by LF alone.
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

/** `what` is how a message calls the file. */
export async function readProperties(path: string, what: string): Promise<Properties> {
  try {
    return parseProperties(await readFile(path));
  } catch (cause) {
    const reason = codeOf(cause) === 'ENOENT' ? 'there is no such file' : messageOf(cause);
    throw new WindlassError('USAGE', `cannot read ${what} ${path}: ${reason}`, { cause });
  }
}
