import type { Readable, Writable } from 'node:stream';
import type { Endpoint } from '../endpoints/endpoint.js';
import { rejectsEndpoints } from '../endpoints/own-outputs.js';
import { rejectsPolicy } from '../engine/attempt/rejects-policy.js';

/** What one stream of a pipeline reads or writes. */
export interface Footprint {
  readonly endpoint: Endpoint;
  readonly rejects: string | undefined;
  /** Of a reader: it gains each writer that the reader is piped straight into. */
  readonly writers?: Footprint[];
  /** Of a writer: the columns that are declared to be text. */
  readonly textColumns?: ReadonlySet<string>;
}

const FOOTPRINTS = new WeakMap<object, Footprint>();

/** Notes a stream's footprint. It fails if a stream that it is not apart from is piped into it. */
export function withFootprint<Stream extends Readable | Writable>(
  stream: Stream,
  footprint: Footprint,
): Stream {
  FOOTPRINTS.set(stream, footprint);
  stream.on('pipe', (upstream: object) => {
    if (footprint.textColumns) FOOTPRINTS.get(upstream)?.writers?.push(footprint);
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
  const footprints = streams.flatMap((stream) => FOOTPRINTS.get(stream!) ?? []);
  for (const own of footprints) {
    const endpoints = footprints.filter((each) => each !== own).flatMap(endpointsOf);
    rejectsPolicy({ rejects: own.rejects }, [...endpoints, ...others]);
  }
}

export function endpointsOf({ endpoint, rejects }: Footprint): Endpoint[] {
  return [endpoint, ...rejectsEndpoints(rejects)];
}
