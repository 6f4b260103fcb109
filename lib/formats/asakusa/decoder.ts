import type { Batch } from '../../core/batch.js';
import type { Decoder } from '../../core/contracts/format.js';
import type { SourceColumn } from '../../core/contracts/source.js';
import { WindlassError } from '../../core/errors.js';
import { advice } from '../../core/options/advice.js';
import type { Model } from '../../core/types.js';
import { propertiesOf } from './layout.js';
import { PageReader } from './page-reader.js';
import { RecordParser } from './record-parser.js';

export async function asakusaDecoder(model: Model | undefined): Promise<Decoder> {
  if (!model) {
    throw new WindlassError(
      'USAGE',
      `Asakusa's files do not describe their records, so reading one needs a model; ${advice('transfer', 'model', 'FILE')}`,
    );
  }
  const properties = propertiesOf(model);
  // The engine checks these against the model's own limits and extended types.
  const columns = properties.map((property): SourceColumn => ({
    ...property,
    ...(property.type === 'DATETIME' && { scale: 0 }),
    cells: 'canonical',
  }));

  return async (chunks, { name }, { signal }) => {
    const pages = new PageReader(chunks, name);
    await pages.open();
    const records = new RecordParser(properties, { name, unit: 'record' }, pages.className);
    return { columns, batches: batchesOf(pages, records, signal) };
  };
}

async function* batchesOf(
  pages: PageReader,
  records: RecordParser,
  signal: AbortSignal,
): AsyncGenerator<Batch> {
  try {
    for (let page; (page = await pages.next());) {
      signal.throwIfAborted();
      records.start(page);
      for (let batch; (batch = records.nextFull());) yield batch;
    }
    const rest = records.rest();
    if (rest) yield rest;
  } finally {
    await pages.close();
  }
}
