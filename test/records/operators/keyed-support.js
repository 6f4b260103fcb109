import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { copy, values } from 'windlass';
import { modelOf, readAll } from '../../support/records.js';

/** A reader of the records, with the types of `{ id: 'LONG' }`. */
export function typed(columns, records) {
  return values(records, modelOf(columns));
}

/** What operators make of a stream, or of an array of records with no model. */
export function piped(source, ...operators) {
  return pipeline(Array.isArray(source) ? Readable.from(source) : source, ...operators, async (made) => {
    const records = [];
    for await (const record of made) records.push(record);
    return records;
  });
}

/** Copies CSV through operators, and gives the CSV that they make and the rejects. */
export async function copied(scratch, csv, transform, options) {
  const rejects = scratch.path('rejects.jsonl');
  const summary = await copy(scratch.write('in.csv', csv), scratch.path('out.csv'), {
    transform,
    rejects,
    ...options,
  });
  const rejected = scratch.read('rejects.jsonl') === '' ? [] : await readAll(rejects);
  return {
    summary,
    csv: scratch.read('out.csv'),
    rejects: rejected.map(({ line, code, message }) => `${line} ${code} ${message}`),
  };
}
