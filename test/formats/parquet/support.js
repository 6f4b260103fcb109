import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { parquetMetadata } from 'hyparquet';
import { ByteWriter } from 'hyparquet-writer';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import { findDuckdb } from '../../../dist/scripts/servers/programs.js';

/** A `describe` whose body receives a function that runs SQL in the scratch folder and gives the rows. */
export function describeDuckdb(title, body) {
  const program = findDuckdb();
  const duckdb = (scratch, sql) => {
    const args = [
      '-bail',
      '-init',
      '/dev/null',
      '-jsonlines',
      '-c',
      `SET autoinstall_known_extensions = false; ${sql}`,
    ];
    const env = { HOME: scratch.folder, TZ: 'UTC' };
    const output = execFileSync(program, args, { cwd: scratch.folder, env, encoding: 'utf8', stdio: 'pipe' });
    // A result with no rows is printed as a stray brace.
    return output
      .split('\n')
      .filter((line) => line.startsWith('{"'))
      .map((line) => JSON.parse(line));
  };
  describe(title, () => {
    const remedy = 'needs DuckDB; install it with: scripts/install-servers duckdb';
    if (program) body(duckdb);
    else if (process.env.CI === 'true') it(remedy, () => Promise.reject(new Error(remedy)));
    else it.skip(remedy);
  });
}

export function footerOf(path) {
  return parquetMetadata(readFileSync(path));
}

/**
 * A file of one required column `a` and one page of `count` values, for what no writer at hand makes.
 * `header`, `chunk` and `footer` replace what would be true of it.
 */
export function crafted(element, count, body, { header, chunk, footer } = {}) {
  const writer = new ByteWriter();
  writer.appendBytes(Buffer.from('PAR1'));
  writePageHeader(writer, {
    type: 'DATA_PAGE',
    uncompressed_page_size: body.length,
    compressed_page_size: body.length,
    data_page_header: dataHeader(count),
    ...header,
  });
  writer.appendBytes(body);
  const size = BigInt(writer.offset - 4);
  const num_rows = BigInt(count);
  const meta_data = {
    type: element.type,
    encodings: ['PLAIN'],
    path_in_schema: ['a'],
    codec: 'UNCOMPRESSED',
    num_values: num_rows,
    total_uncompressed_size: size,
    total_compressed_size: size,
    data_page_offset: 4n,
    ...chunk,
  };
  writeMetadata(writer, {
    version: 1,
    schema: [
      { name: 'schema', num_children: 1 },
      { name: 'a', repetition_type: 'REQUIRED', ...element },
    ],
    num_rows,
    row_groups: [{ columns: [{ file_offset: 0n, meta_data }], total_byte_size: size, num_rows }],
    ...footer,
  });
  return Buffer.concat([writer.getBytes(), Buffer.from('PAR1')]);
}

export function dataHeader(num_values, encoding = 'PLAIN') {
  return { num_values, encoding, definition_level_encoding: 'RLE', repetition_level_encoding: 'RLE' };
}

export const int32s = (...values) => Buffer.from(Int32Array.from(values).buffer);
export const int64s = (...values) => Buffer.from(BigInt64Array.from(values).buffer);
export const byteArrays = (...hex) =>
  Buffer.concat(hex.flatMap((it) => [int32s(it.length / 2), Buffer.from(it, 'hex')]));
