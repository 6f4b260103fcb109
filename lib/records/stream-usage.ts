import type { Readable, Writable } from 'node:stream';
import type { Endpoint } from '../endpoints/endpoint.js';
import { rejectsEndpoints } from '../endpoints/own-outputs.js';
import { rejectsPolicy } from '../engine/attempt/rejects-policy.js';

/** What one stream of a pipeline reads or writes. */
export interface StreamUsage {
  readonly endpoint: Endpoint;
  readonly rejects: string | undefined;
  /** Of a reader: it gains each writer that the reader is piped straight into. */
  readonly writers?: StreamUsage[];
  /** Of a writer: the columns that are declared to be text. */
  readonly textColumns?: ReadonlySet<string>;
}

const USAGES = new WeakMap<object, StreamUsage>();

/** Notes a stream's footprint. It fails if a stream that it is not apart from is piped into it. */
export function withUsage<Stream extends Readable | Writable>(stream: Stream, usage: StreamUsage): Stream {
  USAGES.set(stream, usage);
  stream.on('pipe', (upstream: object) => {
    if (usage.textColumns) USAGES.get(upstream)?.writers?.push(usage);
    try {
      keepRejectsApart([upstream, stream]);
    } catch (error) {
      stream.destroy(error as Error);
    }
  });
  return stream;
}

/** Throws if the rejects of one of the streams would replace a file of another, or one of `others`. */
export function keepRejectsApart(
  streams: readonly (object | undefined)[],
  others: readonly Endpoint[] = [],
): void {
  const usages = streams.flatMap((stream) => USAGES.get(stream!) ?? []);
  for (const own of usages) {
    const endpoints = usages.filter((each) => each !== own).flatMap(endpointsOf);
    rejectsPolicy({ rejects: own.rejects }, [...endpoints, ...others]);
  }
}

export function endpointsOf({ endpoint, rejects }: StreamUsage): Endpoint[] {
  return [endpoint, ...rejectsEndpoints(rejects)];
}
