import assert from 'node:assert/strict';
import * as reading from '../../../dist/lib/formats/parquet/read/hyparquet.js';
import * as writing from '../../../dist/lib/formats/parquet/write/hyparquet-writer.js';
import { filesIn, readText } from '../../support/project.js';

const readerOf = (bytes) => ({ view: new DataView(Uint8Array.from(bytes).buffer), offset: 0 });

describe("Parquet: the libraries' internal modules", () => {
  it('are imported by one file for each library', () => {
    assert.deepEqual(
      filesIn('lib', '.ts')
        .filter((file) => /'hyparquet[\w-]*\/src\//.test(readText(file)))
        .toSorted(),
      ['lib/formats/parquet/read/hyparquet.ts', 'lib/formats/parquet/write/hyparquet-writer.ts'],
    );
  });

  it('name the fields of a page header by their Thrift numbers', () => {
    const writer = new writing.ByteWriter();
    writing.writePageHeader(writer, {
      type: 'DATA_PAGE',
      uncompressed_page_size: 20,
      compressed_page_size: 10,
      crc: -5,
      data_page_header: {
        num_values: 3,
        encoding: 'PLAIN',
        definition_level_encoding: 'RLE',
        repetition_level_encoding: 'RLE',
      },
    });
    const { field_1, field_2, field_3, field_4, field_5 } = reading.deserializeTCompactProtocol(
      readerOf(writer.getBytes()),
    );
    assert.deepEqual(
      [
        reading.PageTypes[field_1],
        field_2,
        field_3,
        field_4,
        field_5.field_1,
        reading.Encodings[field_5.field_3],
      ],
      ['DATA_PAGE', 20, 10, -5, 3, 'RLE'],
    );
  });

  it('end a footer with its length but not the magic word', () => {
    const writer = new writing.ByteWriter();
    writing.writeMetadata(writer, { version: 1, schema: [{ name: 'schema' }], num_rows: 7n, row_groups: [] });
    assert.equal(
      reading.parquetMetadata(Buffer.concat([writer.getBytes(), Buffer.from('PAR1')])).num_rows,
      7n,
    );
  });

  it('leave the offset after what they read, and throw a RangeError past the end', () => {
    const reader = readerOf([0x80, 1, 4, 2, 14, 4, 0, 0, 0, 0, 0xac, 2]);
    const values = new BigInt64Array(2);
    reading.deltaBinaryUnpack(reader, 2, values);
    assert.deepEqual([...values, reading.readVarInt(reader)], [7n, 9n, 300]);
    assert.throws(() => reading.readVarInt(reader), RangeError);
  });
});
