import { isDeepStrictEqual } from 'node:util';
import { WindlassError } from '../../core/errors.js';
import type { RejectOptions, SourceOptions, TargetOptions } from '../../core/options/definitions.js';
import type { Endpoint, Scope } from '../../endpoints/endpoint.js';
import { endpointOfReader } from '../../endpoints/reader-endpoint.js';
import { isSameTarget, withPattern } from '../../endpoints/identity.js';
import { asTarget, targetOptionsOf } from '../../endpoints/open.js';
import { rejectsEndpoints } from '../../endpoints/own-outputs.js';
import { resolveLocation } from '../../endpoints/resolve-location.js';
import { operatorsIn } from '../../engine/load-transform.js';
import { nameOfTarget, type Transform } from '../../engine/spec.js';
import type { Input, Output, Stage } from './stage.js';

// What can be known of operators before any is opened.

const STAGES = new WeakMap<object, Stage>();

export function registerStage(operator: object, stage: Stage): void {
  STAGES.set(operator, stage);
}

/** The stages of an operator, or of a list of them. */
export function stagesOf(operators: unknown): Stage[] {
  return operatorsIn(operators).map((operator) => STAGES.get(operator)!);
}

export interface FoundOutput {
  readonly endpoint: Endpoint;
  readonly options: TargetOptions & RejectOptions;
  readonly stages: readonly Stage[];
}

export function isStop(output: Output): boolean {
  return STAGES.get(output as object)?.name === 'stop';
}

/** Nothing, for one that discards. */
export function outputAt(given: Output, scope: Scope): FoundOutput | undefined {
  if (isStop(given)) return undefined;
  if (!isLocated(given))
    throw new WindlassError('USAGE', 'an output must be a location, an object with one, or stop()');
  const { location, transform, ...own } =
    typeof given === 'string' ? { location: given, transform: [] } : given;
  const found = resolveLocation(location, scope);
  const options: FoundOutput['options'] = { ...found.out, ...own };
  const { rejects: _rejects, maxRejects: _maxRejects, ...ofTarget } = options;
  const endpoint = asTarget(found, targetOptionsOf(found, ofTarget), scope);
  return { endpoint, options, stages: stagesOf(transform) };
}

/** Nothing, for records that are at hand. */
export function inputAt(
  given: Input<unknown>,
  scope: Scope,
): { endpoint: Endpoint; options: SourceOptions } | undefined {
  const known = endpointOfReader(given);
  if (known) return { endpoint: known, options: {} };
  if (!isLocated(given)) {
    if (Symbol.iterator in Object(given) || Symbol.asyncIterator in Object(given)) return undefined;
    throw new WindlassError('USAGE', 'an input must be a location, an object with one, or records');
  }
  const { location, ...own } = typeof given === 'string' ? { location: given } : given;
  const endpoint = resolveLocation(location, scope);
  const options: SourceOptions = { ...endpoint.in, ...own };
  return { endpoint: withPattern(endpoint, options.resourcePattern), options };
}

function isLocated<Given>(given: Given): given is Extract<Given, string | { location: string }> {
  return typeof given === 'string' || 'location' in Object(given);
}

export function isSameOutput(a: FoundOutput, b: FoundOutput): boolean {
  return a.endpoint.identity === b.endpoint.identity && isDeepStrictEqual(a.options, b.options);
}

/** All that the stages read and write beside `target`, which they must not replace. */
export function endpointsOfStages(
  stages: readonly Stage[],
  scope: Scope,
  target: Endpoint | undefined,
): Pick<Transform, 'inputs' | 'outputs' | 'rejects' | 'readsIterator'> {
  const found = (own: readonly Stage[]): FoundOutput[] =>
    own
      .flatMap((stage) => stage.outputs?.flatMap((output) => outputAt(output, scope) ?? []) ?? [])
      .flatMap((output) => [output, ...found(output.stages)]);
  const outputs = found(stages);
  const inputs = [...stages, ...outputs.flatMap((output) => output.stages)].flatMap(
    (stage) => stage.inputs ?? [],
  );
  const distinct = outputs.filter(
    (output, at) => !outputs.slice(0, at).some((other) => isSameOutput(other, output)),
  );
  const rejects = distinct.flatMap(({ options }) => rejectsEndpoints(options.rejects, scope));
  const endpoints = distinct.map(({ endpoint }) => endpoint);
  refuseRepeated([...(target ? [target] : []), ...endpoints, ...rejects]);
  return {
    inputs: inputs.flatMap((input) => inputAt(input, scope)?.endpoint ?? []),
    outputs: endpoints,
    rejects,
    readsIterator: inputs.some((input) => !inputAt(input, scope) && !Array.isArray(input)),
  };
}

/** Two loads of one table are left to their transaction, which knows when they can be combined. */
function refuseRepeated(endpoints: readonly Endpoint[]): void {
  const files = endpoints.filter(({ kind }) => kind === 'file');
  const repeated = files.find((file, at) => files.slice(0, at).some((other) => isSameTarget(file, other)));
  if (repeated)
    throw new WindlassError(
      'USAGE',
      `${nameOfTarget(repeated)} is written twice; only outputs with the same options can share a file`,
    );
}
