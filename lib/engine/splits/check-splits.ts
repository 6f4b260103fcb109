import { WindlassError } from '../../core/errors.js';
import { optionName, spelled } from '../../core/options/advice.js';
import type { SplitOptions } from '../../core/options/splits.js';
import type { Endpoint, Resource, Scope } from '../../endpoints/endpoint.js';
import { isOneShot } from '../../endpoints/identity.js';
import { customFormatOf } from '../../formats/choose-format.js';
import { sourcesOf, type Transfer } from '../spec.js';
import { stagingParentOf } from './spark/staging-address.js';
import { submitCommand } from './spark/submit-command.js';

/** Throws for options of splits that do not go together, or that this transfer cannot follow. */
export function checkSplits(transfer: Transfer): void {
  const options = transfer.spec.splits!;
  const reason = whyUnsplittable(transfer);
  const isOnSpark = options.engine === 'spark';
  const refusal = isOnSpark ? sparkRefusalOf(options, reason) : threadRefusalOf(options);
  if (refusal !== undefined) throw new WindlassError('USAGE', refusal);
  if (options.resume && (reason ?? transfer.source.kind !== 'file'))
    throw new WindlassError(
      'USAGE',
      `the transfer cannot be resumed, as ${reason ?? 'its source is no file'}`,
    );
  if (!isOnSpark) return;
  stagingParentOf(transfer);
  submitCommand(options);
}

function sparkRefusalOf({ resume, parallel }: SplitOptions, reason: string | undefined): string | undefined {
  if (resume)
    return `${spelled('transfer', 'engine', 'spark')} takes no ${optionName('resume')}; Spark itself repeats the tasks that fail`;
  if (parallel !== undefined)
    return `${spelled('transfer', 'engine', 'spark')} takes no ${optionName('parallel')}; Spark's settings, such as spark.cores.max, say how many tasks run at once`;
  return reason && `the transfer cannot run on Spark, as ${reason}`;
}

function threadRefusalOf(options: SplitOptions): string | undefined {
  const stray = (['master', 'sparkConf'] as const).find((name) => options[name] !== undefined);
  return stray && `${optionName(stray)} needs ${spelled('transfer', 'engine', 'spark')}`;
}

/** Why tasks cannot do the transfer's reading, if they cannot. */
export function whyUnsplittable(transfer: Transfer): string | undefined {
  const { transform, spec, scope } = transfer;
  if (transform?.needsAllRecords) return `${transform.needsAllRecords} needs all of the records`;
  if (transform?.branches) return `${transform.branches} has further outputs`;
  if (transform && spec.source.operators?.module === undefined)
    return 'tasks can load operators only from a file, which transform must name';
  const local = sourcesOf(transfer).find(
    (endpoint) =>
      endpoint.location === undefined ||
      endpoint.kind === 'custom' ||
      isOneShot(endpoint) ||
      (endpoint.resource !== undefined && plainResourceOf(endpoint, scope).length === 0) ||
      (endpoint.kind === 'file' && customFormatOf(endpoint, spec.source.options.format) !== undefined),
  );
  return local && `a task cannot open ${local.label || 'standard input'}`;
}

/** The endpoint's resource, if it has one that is plain data. */
export function plainResourceOf(
  { resource: name = '' }: Endpoint,
  { resources }: Scope,
): [string, Resource][] {
  const resource = resources?.get(name);
  if (resource?.kind === 'database')
    return [[name, { kind: 'database', url: resource.url, in: resource.in }]];
  return resource?.kind === 'folder'
    ? [[name, { kind: 'folder', basePath: resource.basePath, in: resource.in }]]
    : [];
}
