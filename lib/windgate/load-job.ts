import { within } from '../core/errors.js';
import type { Variables } from '../core/options/variables.js';
import type { Scope } from '../endpoints/endpoint.js';
import type { Job } from '../jobs/job.js';
import { loadPlugins } from '../records/plugins/load-plugins.js';
import { parseBatchArguments } from './batch-arguments.js';
import { applicationClassPath, frameworkClassPath } from './class-path.js';
import { inAsakusaHome } from './home.js';
import type { Profile } from './profile.js';
import { verifyBuild } from './runtime-context.js';
import { loadModels, type ModelClasses, modelOf, type Models } from './script/model-classes.js';
import { readScript } from './script/read-script.js';
import { translateScript } from './script/translate-script.js';
import { Section, type Warn } from './section.js';

export interface ScriptCall {
  readonly script: string;
  readonly batchId: string;
  readonly flowId: string;
  readonly executionId: string;
  readonly batchArguments: string;
}

/** Finds a gate script and all that it names. It opens no resource. */
export async function loadJob(call: ScriptCall, profile: Profile, warn: Warn): Promise<Job> {
  const { batchId, flowId, executionId } = call;
  const values = {
    user: process.env.USER ?? '',
    batch_id: batchId,
    flow_id: flowId,
    execution_id: executionId,
    ...parseBatchArguments(call.batchArguments, warn),
  };
  const variables: Variables = { kind: 'batch argument', values };
  const application = applicationClassPath(batchId, flowId);
  await verifyBuild(application);
  const properties = await readScript(call.script, [...application, ...frameworkClassPath()]);
  const script = new Section(properties, variables, (message) => warn(`${call.script}: ${message}`));
  const pluginFolder = inAsakusaHome('windgate/plugin');
  const scope: Scope = {
    ...(await loadPlugins([], pluginFolder === undefined ? [] : [pluginFolder])),
    resources: profile.resources,
    arguments: values,
  };
  let models: Models | undefined;
  // An empty script needs no models.
  const findModel = (process: Section): ModelClasses =>
    modelOf(process, (models ??= loadModels(batchId, warn)));
  return within(call.script, () => translateScript(script, profile, findModel, scope));
}
