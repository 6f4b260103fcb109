import type { Job, JobTransfer } from '../../jobs/job.js';
import type { Scope } from '../../endpoints/endpoint.js';
import { WindlassError } from '../../core/errors.js';
import { didYouMean } from '../nearest.js';
import type { Profile } from '../profile.js';
import type { Section } from '../section.js';
import type { ModelClasses } from './model-classes.js';
import { endpointOf } from './script-endpoint.js';

const PROCESS_KEYS = ['class', 'process', 'source', 'source.', 'drain', 'drain.'];

/** WindGate's behaviour, where a job's defaults are stricter. A profile can override each of them. */
const DRAIN_RULES = { allowEmpty: true, cutFractions: true };
const TABLE_DRAIN_RULES = { ...DRAIN_RULES, nonFinite: 'null' };

type FindModel = (process: Section) => ModelClasses;

/** The job of a gate script, with its processes in the order of the file. */
export function translateScript(script: Section, profile: Profile, modelOf: FindModel, scope: Scope): Job {
  const loose = script.keys().find((key) => !key.includes('.'));
  if (loose !== undefined) throw script.refusal(loose, 'must start with the name of a process and a dot');
  return {
    scope,
    transfers: script
      .names()
      .map((name) => ({ name, ...translateProcess(script.section(name), profile, modelOf, scope) })),
    maxProcesses: profile.maxProcesses,
    commit: 'each',
  };
}

function translateProcess(
  process: Section,
  { processes }: Profile,
  modelOf: FindModel,
  scope: Scope,
): Omit<JobTransfer, 'name'> {
  const [unknown] = process.unknownKeys(PROCESS_KEYS);
  if (unknown !== undefined) throw new WindlassError('USAGE', process.describeUnknown(unknown, PROCESS_KEYS));
  const provider = process.literal('process') ?? process.missing('process');
  const retry = processes.get(provider);
  if (!retry)
    throw process.refusal(
      'process',
      `is ${provider}, which is not a process of the profile${didYouMean(provider, [...processes.keys()])}`,
    );
  const classes = modelOf(process);
  const source = endpointOf(process, 'source', classes, scope);
  const drain = endpointOf(process, 'drain', classes, scope);
  return {
    source: source.location,
    target: drain.location,
    options: {
      ...retry,
      model: classes.model,
      ...(source.parallel && { parallel: source.parallel }),
      in: { ...source.options, ...source.resource.in },
      out: {
        ...(drain.resource.kind === 'database' ? TABLE_DRAIN_RULES : DRAIN_RULES),
        ...drain.options,
        ...drain.resource.out,
      },
    } as JobTransfer['options'],
  };
}
