import { parseModel } from '../../core/options/parse-options.js';
import type { Model } from '../../core/types.js';

/** Loads the value of a `model` option. */
export async function loadGivenModel(
  given: string | Model | PromiseLike<Model>,
  warn: (message: string) => void,
): Promise<Model> {
  return typeof given === 'string' ? (await import('./load.js')).findModel(given, warn) : parseModel(given);
}
