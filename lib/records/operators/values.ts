import type { OpenSource } from '../../core/contracts/source.js';
import { givenModel } from '../../formats/dmdl/given-model.js';
import { emptySource } from '../../endpoints/empty-source.js';
import { declaredColumns } from '../../endpoints/source-columns.js';
import { withEndpoint } from '../../endpoints/given-source.js';
import type { Endpoint } from '../../endpoints/endpoint.js';
import type { Batch } from '../../core/batch.js';
import { WindlassError } from '../../core/errors.js';
import type { Row } from '../../core/types.js';
import { RecordBatcher, RECORDS } from '../record-batcher.js';
import { readerAt } from '../record-ends.js';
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
    const loaded = model === undefined ? undefined : await givenModel(model);
    loaded?.warn(context);
    const sample = new RecordSample();
    if (!loaded) for (const record of records) sample.add(record);
    const columns = loaded ? declaredColumns(loaded.model) : sample.columns;

    async function* batches(): AsyncGenerator<Batch> {
      const batcher = new RecordBatcher(columns, 'the model has no such column');
      batcher.storedAs(columns.map(({ type }) => type));
      for (const record of records) {
        batcher.add(record);
        if (batcher.full) yield batcher.take();
      }
      if (batcher.rows > 0) yield batcher.take();
    }

    const { name, key } = loaded?.model ?? {};
    return { ...emptySource({ ...RECORDS, name: 'the values' }), name, key, columns, batches: batches() };
  };
  const endpoint: Endpoint = {
    kind: 'custom',
    identity: '',
    label: 'the values',
    options: [],
    isEmpty,
    source: () => open,
    target() {
      throw new WindlassError('USAGE', 'values can only be read');
    },
  };
  return withEndpoint(endpoint, readerAt(endpoint, {}));
}

/** No records. */
export function empty<Record extends object = Row>(model?: GivenModel): Reader<Record> {
  return readerOf<Record>([], model, true);
}
