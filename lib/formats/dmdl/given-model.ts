import type { Context } from '../../core/contracts/context.js';
import type { Model } from '../../core/types.js';
import { parseModel } from '../../core/options/parse-options.js';

/** The value of a `model` option, loaded. */
export interface GivenModel {
  readonly model: Model;
  /** Passes on what loading it warned of. */
  warn(context: Pick<Context, 'warn'>): void;
}

export async function givenModel(given: string | Model | PromiseLike<Model>): Promise<GivenModel> {
  const warnings: string[] = [];
  const model =
    typeof given === 'string'
      ? await (await import('./load.js')).findModel(given, (message) => warnings.push(message))
      : await parseModel(given);
  return { model, warn: (context) => warnings.forEach((message) => context.warn(message)) };
}
