import type { Batch } from '../../core/batch.js';
import type { OpenSource } from '../../core/contracts/source.js';
import { WindlassError } from '../../core/errors.js';
import type { Row } from '../../core/types.js';
import { emptySource } from '../../endpoints/empty-source.js';
import { sourceEndpoint } from '../../endpoints/endpoint.js';
import { withEndpoint } from '../../endpoints/reader-endpoint.js';
import { declaredColumns } from '../../endpoints/source-columns.js';
import { loadGivenModel } from '../../formats/dmdl/given-model.js';
import { readerAt } from '../open-streams.js';
import { RecordBatcher, RECORDS } from '../record-batcher.js';
import { RecordSample } from '../record-sample.js';
import type { Reader } from '../streams.js';
import type { GivenModel } from './stage.js';

/** The given records, as a reader, or as the source of `copy` or a job. */
export function values<Record extends object = Row>(
  records: readonly Record[],
  model?: GivenModel,
): Reader<Record> {
  if (!Array.isArray(records)) throw new WindlassError('USAGE', 'values takes an array of records');
  return readerOf(records, model, false);
}

function readerOf<Record extends object>(
  records: readonly Record[],
  model: GivenModel | undefined,
  isEmpty: boolean,
): Reader<Record> {
  const open: OpenSource = async (context) => {
    const loaded =
      model === undefined ? undefined : await loadGivenModel(model, (message) => context.warn(message));
    const sample = new RecordSample();
    if (!loaded) for (const record of records) sample.add(record);
    const columns = loaded ? declaredColumns(loaded) : sample.columns;

    async function* batches(): AsyncGenerator<Batch> {
      const batcher = new RecordBatcher(columns, 'the model has no such column');
      batcher.storedAs(columns.map(({ type }) => type));
      for (const record of records) {
        batcher.add(record);
        if (batcher.full) yield batcher.take();
      }
      if (batcher.rows > 0) yield batcher.take();
    }

    const { name, key } = loaded ?? {};
    return { ...emptySource({ ...RECORDS, name: 'the values' }), name, key, columns, batches: batches() };
  };
  const endpoint = sourceEndpoint('the values', open, isEmpty);
  return withEndpoint(endpoint, readerAt(endpoint, {}));
}

/** No records. */
export function empty<Record extends object = Row>(model?: GivenModel): Reader<Record> {
  return readerOf<Record>([], model, true);
}
