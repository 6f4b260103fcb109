import type { Endpoint, Scope } from './endpoint.js';
import { resolveLocation } from './resolve-location.js';

const ENDPOINTS = new WeakMap<object, Endpoint>();

/** Lets a reader stand for a location, as a source that can be read any number of times. */
export function withEndpoint<Reader extends object>(endpoint: Endpoint, reader: Reader): Reader {
  ENDPOINTS.set(reader, endpoint);
  return reader;
}

export function endpointOfReader(given: unknown): Endpoint | undefined {
  return ENDPOINTS.get(given as object);
}

export function resolveSource(given: string | object, scope: Scope): Endpoint {
  return endpointOfReader(given) ?? resolveLocation(given as string, scope);
}
