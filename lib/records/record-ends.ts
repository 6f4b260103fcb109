import type { Context } from '../core/contracts/context.js';
import { type GivenModel, givenModel } from '../formats/dmdl/given-model.js';
import { conversionOf } from '../engine/convert/conversion.js';
import { sourceAt, sourceOptionsOf, targetAt, targetOptionsOf } from '../endpoints/open.js';
import { rejectsEndpoints, withOwnOutputs } from '../endpoints/own-outputs.js';
import type { Endpoint, Scope } from '../endpoints/endpoint.js';
import { rejectsPolicy } from '../engine/rejects-policy.js';
import type { Model } from '../core/types.js';
import {
  PROGRAM_OPTIONS,
  type ProgramOptions,
  REJECT_OPTIONS,
  type RejectOptions,
  type SourceOptions,
  type TargetOptions,
} from '../core/options/definitions.js';
import { parseOptions } from '../core/options/parse-options.js';
import { type Footprint, placesOf, withFootprint } from './footprint.js';
import { isGuessedColumn, RecordReader } from './record-reader.js';
import { RecordWriter } from './record-writer.js';

const STREAM_OPTIONS = { ...PROGRAM_OPTIONS, ...REJECT_OPTIONS };

export type StreamOptions = ProgramOptions & RejectOptions;
export type ReadOptions = SourceOptions & StreamOptions;
export type WriteOptions = TargetOptions & StreamOptions;

/** `writers` gains those that the records are piped straight into. */
export function readerAt(
  endpoint: Endpoint,
  { signal, rejects, maxRejects, ...options }: ReadOptions,
  writers: Footprint[] = [],
): RecordReader {
  parseOptions(STREAM_OPTIONS, { signal, rejects, maxRejects }, 'a stream');
  sourceOptionsOf(endpoint, options);
  const loading = startLoading(options.model);
  const source = withOwnOutputs(endpoint, () => [...rejectsEndpoints(rejects), ...writers.flatMap(placesOf)]);
  const reader = new RecordReader({
    openSource: loading
      ? async (context) => sourceAt(source, options, { model: await modelIn(context, loading) })(context)
      : sourceAt(source, options),
    conversion: conversionOf(options, {}),
    guess: options.guess ?? true,
    rejects: rejectsPolicy({ rejects, maxRejects }, [endpoint]),
    signal,
    isStoredAsText: (name) =>
      writers.length > 0 && writers.every(({ textColumns }) => textColumns!.has(name)),
  });
  return withFootprint(reader, { endpoint, rejects, writers });
}

interface Circumstances {
  /** Someone may be waiting for the output. */
  readonly live: boolean;
  /** What the records are known to be, if the options have no model. */
  readonly model?: Model;
  readonly scope?: Scope;
  readonly dryRun?: boolean;
}

export function writerAt(
  endpoint: Endpoint,
  { signal, rejects, maxRejects, ...options }: WriteOptions,
  { live, model: known, scope, dryRun }: Circumstances,
): RecordWriter {
  parseOptions(STREAM_OPTIONS, { signal, rejects, maxRejects }, 'a stream');
  const out = targetOptionsOf(endpoint, options);
  const loading = startLoading(options.model);
  if (!loading) targetAt(endpoint, options);
  const guessed = new Set<string>();
  const modelOf = async (given: Promise<GivenModel>): Promise<Model> => {
    const { model } = await given;
    const stated = await options.model;
    if (typeof stated === 'object')
      for (const { name } of stated.columns.filter(isGuessedColumn)) guessed.add(name);
    return model;
  };
  const writer = new RecordWriter({
    endpoint,
    openTargetAt: (own) => async (context, name) =>
      targetAt(own, options, loading && (await modelIn(context, loading)))(context, name),
    conversion: conversionOf({}, options),
    rejects: rejectsPolicy({ rejects, maxRejects }, [{ ...endpoint, out }], scope),
    model: loading ? unheeded(modelOf(loading)) : known && Promise.resolve(known),
    guessed,
    signal,
    live,
    dryRun,
  });
  return withFootprint(writer, {
    endpoint: { ...endpoint, out },
    rejects,
    scope,
    textColumns: writer.textColumns,
  });
}

function startLoading(model: ReadOptions['model']): Promise<GivenModel> | undefined {
  return model ? unheeded(givenModel(model)) : undefined;
}

/** The stream reports a failure when it needs the model, which may be later than now or never. */
function unheeded<Value>(promise: Promise<Value>): Promise<Value> {
  promise.catch(() => {});
  return promise;
}

async function modelIn(context: Context, loading: Promise<GivenModel>): Promise<Model> {
  const given = await loading;
  given.warn(context);
  return given.model;
}
