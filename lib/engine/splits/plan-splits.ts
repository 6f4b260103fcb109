import type { Attempt } from '../attempt.js';
import type { Transfer } from '../transfer.js';
import { customFormatOf } from '../../formats/formats.js';
import { isOneShot } from '../../endpoints/identity.js';
import type { Endpoint, Resource, Scope } from '../../endpoints/endpoint.js';
import { WindlassError } from '../../core/errors.js';
import { moduleOf } from '../../records/operators/load-transform.js';
import { isStop } from '../../records/operators/stages.js';
import type { SplitOptions } from '../../core/options/splits.js';
import type { Outline } from './brief.js';
import { Coordinator } from './coordinator.js';
import type { Runner } from './runner.js';
import { sparkRunners } from './spark/runner.js';
import type { Splittable } from './splittable.js';
import { ThreadRunner } from './threads/runner.js';

/** How the transfer is split, or a warning of why it cannot be. It throws for wrong usage. */
export function planSplits(transfer: Splittable): NonNullable<Transfer['splitter']> {
  const { source, inputs, reading, scope, options } = transfer;
  const obstacle = obstacleOf(transfer);
  const isOnSpark = options.engine === 'spark';
  const refusal = isOnSpark ? sparkRefusalOf(options, obstacle) : threadRefusalOf(options);
  if (refusal !== undefined) throw new WindlassError('USAGE', refusal);
  if (options.resume && (obstacle ?? source.kind !== 'file'))
    throw new WindlassError(
      'USAGE',
      `the transfer cannot be resumed, as ${obstacle ?? 'its source is no file'}`,
    );
  if (obstacle !== undefined) {
    return (attempt) => {
      attempt.warn(`the source was read in one, as ${obstacle}`);
      return undefined;
    };
  }

  const outline: Outline = {
    location: source.location!,
    resources: new Map([source, ...inputs].flatMap((endpoint) => resourceOf(endpoint, scope))),
    arguments: scope.arguments,
    reading,
    transform: moduleOf(options.transform),
    maxRejects: options.rejects === undefined ? undefined : (options.maxRejects ?? Infinity),
  };
  const runnerOf = isOnSpark
    ? sparkRunners(transfer)
    : (attempt: Attempt): Runner => new ThreadRunner(transfer, attempt);
  return (attempt) => new Coordinator(outline, runnerOf(attempt), attempt, options.snapshot ?? true);
}

function sparkRefusalOf(
  { resume, parallel }: SplitOptions,
  obstacle: string | undefined,
): string | undefined {
  if (resume) return 'engine=spark takes no resume; Spark itself repeats the tasks that fail';
  if (parallel !== undefined)
    return "engine=spark takes no parallel; Spark's settings, such as spark.cores.max, say how many tasks run at once";
  return obstacle && `the transfer cannot run on Spark, as ${obstacle}`;
}

function threadRefusalOf(options: SplitOptions): string | undefined {
  const stray = (['master', 'sparkConf'] as const).find((name) => options[name] !== undefined);
  return stray && `the option ${stray} needs engine=spark`;
}

function obstacleOf({ source, inputs, reading, stages, scope, options }: Splittable): string | undefined {
  const whole = stages.find(({ spansRecords }) => spansRecords);
  if (whole) return `${whole.name} needs all of the records`;
  const branching = stages.find(({ outputs = [] }) => outputs.some((output) => !isStop(output)));
  if (branching) return `${branching.name} has further outputs`;
  if (stages.length > 0 && moduleOf(options.transform) === undefined)
    return 'tasks can load operators only from a file, which transform must name';
  const local = [source, ...inputs].find(
    (endpoint) =>
      endpoint.location === undefined ||
      endpoint.kind === 'custom' ||
      isOneShot(endpoint) ||
      (endpoint.location.startsWith('@') && resourceOf(endpoint, scope).length === 0) ||
      (endpoint.kind === 'file' && customFormatOf(endpoint, reading.options.format) !== undefined),
  );
  return local && `a task cannot open ${local.label || 'standard input'}`;
}

/** The place's resource, if it has one that is plain data. */
function resourceOf({ location = '' }: Endpoint, { resources }: Scope): [string, Resource][] {
  const name = /^@([^/#]*)/.exec(location)?.[1] ?? '';
  const resource = resources?.get(name);
  if (resource?.kind === 'database')
    return [[name, { kind: 'database', url: resource.url, in: resource.in }]];
  return resource?.kind === 'folder'
    ? [[name, { kind: 'folder', basePath: resource.basePath, in: resource.in }]]
    : [];
}
