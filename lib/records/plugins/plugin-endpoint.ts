import { pipeline } from 'node:stream/promises';
import type { Context } from '../../core/contracts/context.js';
import type { Source } from '../../core/contracts/source.js';
import type { Target } from '../../core/contracts/target.js';
import { messageOf, printable, WindlassError } from '../../core/errors.js';
import { untilAborted } from '../../core/promises.js';
import { HOLDS_ANY_TEXT } from '../../core/target-column.js';
import type { CustomEndpoint } from '../../endpoints/endpoint.js';
import { cannot, modelOf, pluginError, recordsOf, rowsOf, withoutParameters } from './adapters.js';
import type { PendingWrite, PluginCall, ResourcePlugin } from './plugin.js';

export function pluginEndpoint(plugin: ResourcePlugin, location: string): CustomEndpoint {
  const label = printable(withoutParameters(location));

  /** A plug-in that never answers cannot outlast the signal. */
  const guarded = <Result>(work: () => Result | Promise<Result>, signal?: AbortSignal): Promise<Result> => {
    const result = Promise.resolve()
      .then(work)
      .catch((error: unknown) => Promise.reject(pluginError(label, error)));
    return signal ? untilAborted(result, signal) : result;
  };

  async function openSource(call: PluginCall, context: Context): Promise<Source> {
    const origin = { name: label, unit: 'record' } as const;
    const rows = await guarded(
      async () => rowsOf(await plugin.read!(location, call), origin, context),
      call.signal,
    );
    return { ...rows, origin, rereadable: true, emptyByDesign: true };
  }

  function openTarget(call: PluginCall): Target {
    let pending: PendingWrite | undefined;
    return {
      wantsTypes: true,
      atomic: true,
      plan: async ({ columns }) => ({
        targetColumns: columns.map(({ name, type }) => ({ name, type, ...HOLDS_ANY_TEXT })),
        statements: [],
        write: (batches) =>
          guarded(async () => {
            let written = 0;
            pending = await plugin.write!(location, { ...call, model: modelOf(columns) });
            await pipeline(
              recordsOf(columns, batches, (rows) => (written += rows)),
              pending.records,
              { signal: call.signal },
            );
            return written;
          }, call.signal),
        async commit() {
          await guarded(() => pending!.commit()).catch((cause: unknown) => {
            throw new WindlassError(
              'COMMIT_UNKNOWN',
              `${messageOf(cause)}; the outcome of its commit is unknown`,
              { cause },
            );
          });
          pending = undefined;
        },
      }),
      close: () => guarded(() => pending?.abort()).catch(() => {}),
    };
  }

  return {
    label,
    options: plugin.options ?? [],
    source(options) {
      if (!plugin.read) throw cannot(label, 'read');
      return (context) => openSource({ options: { ...options }, signal: context.signal }, context);
    },
    target(options) {
      if (!plugin.write) throw cannot(label, 'written');
      return async ({ signal }) => openTarget({ options: { ...options }, signal });
    },
  };
}
