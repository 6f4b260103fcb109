import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { FormatName } from '../../lib/formats/built-in.js';
import { copy, decode, type DecodeOptions, type Model, read } from '../../lib/index.js';
import { TYPE_NAMES } from '../../lib/core/types.js';
import type { Case } from './parser.js';
import type { Random } from './random.js';

export interface FileCase extends Case {
  readonly settings: {
    readonly format: FormatName;
    readonly options: DecodeOptions;
    /** The size of a stream's chunks, or `read` for a file, or the extension of a file to copy it to. */
    readonly route: number | string;
  };
}

export const EVERY_TYPE: Model = { columns: TYPE_NAMES.map((type) => ({ name: type.toLowerCase(), type })) };

/** A value of each type, in the order of its columns. */
export const EVERY_VALUE =
  String.raw`true|-128|300|70000|9007199254740993|1.5|-2.5e-300|19.90|né 日本|[1]|123e4567-e89b-12d3-a456-426614174000|2024-02-29|23:59:59.5|2024-02-29 13:05:09|2024-02-29 13:05:09Z|\x00ff`.split(
    '|',
  );

export function fileCase(
  random: Random,
  format: FormatName,
  input: Buffer,
  options: DecodeOptions,
): FileCase {
  const chunkBytes = Math.max(1 + random.below(9), input.length >> 5);
  const route = random.oneIn(5)
    ? random.pick(['csv', 'jsonl', 'parquet'])
    : random.pick([chunkBytes, 'read']);
  return { input, settings: { format, options, route } };
}

export async function readFile(
  { input, settings: { format, options, route } }: FileCase,
  folder: string,
): Promise<unknown> {
  const nowhere = new Writable({ objectMode: true, write: (_record, _encoding, done) => done() });
  if (typeof route === 'number') {
    const chunks = Array.from({ length: Math.ceil(input.length / route) }, (_, index) =>
      Buffer.from(input.subarray(index * route, (index + 1) * route)),
    );
    return pipeline(Readable.from(chunks), decode(format, options), nowhere);
  }
  const path = join(folder, 'input');
  writeFileSync(path, input);
  if (route === 'read') return pipeline(read(path, { ...options, format }), nowhere);
  const rejects = join(folder, 'rejects.jsonl');
  return copy(path, join(folder, `output.${route}`), { in: { ...options, format }, rejects });
}
