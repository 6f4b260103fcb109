// Every use of hyparquet's internal modules. package.json pins its version, and test/formats/parquet/libraries.test.js
// checks what the reader assumes of them. The public reader cannot be used, because it rounds a DECIMAL to a double.

export { Encodings, PageTypes } from 'hyparquet/src/constants.js';
export { deltaBinaryUnpack } from 'hyparquet/src/delta.js';
// The package's entry point exports this too, but loading all of it would add a tenth to a small run.
export { parquetMetadata } from 'hyparquet/src/metadata.js';
export { deserializeTCompactProtocol, readVarInt } from 'hyparquet/src/thrift.js';
