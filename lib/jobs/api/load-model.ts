import { WindlassError } from '../../core/errors.js';
import type { Model } from '../../core/types.js';
import { loadGivenModel } from '../../formats/dmdl/given-model.js';

/** Reads the DMDL model at `FILE_OR_FOLDER[#name]`. Attributes of other tools raise process warnings. */
export async function loadModel(location: string): Promise<Model> {
  if (typeof location !== 'string') throw new WindlassError('USAGE', 'loadModel takes a path');
  return loadGivenModel(location, (message) => process.emitWarning(message, 'WindlassWarning'));
}
