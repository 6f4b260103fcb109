// Every use of hyparquet-writer's internal modules. package.json pins its version, and
// test/formats/parquet/libraries.test.js checks what the writer assumes of them. The public writer takes a JavaScript
// value for each cell, which costs four times the CPU time.

export { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
export { writePageHeader } from 'hyparquet-writer/src/datapage.js';
export { writeMetadata } from 'hyparquet-writer/src/metadata.js';
