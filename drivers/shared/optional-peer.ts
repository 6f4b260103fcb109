import { codeOf, WindlassError } from '../../lib/core/errors.js';

/** Awaits the import of a package that the user installs, and says how if it is missing. */
export function optionalPeer<Module>(
  loading: Promise<Module>,
  name: string,
  label: string,
  title = `the ${name} package`,
): Promise<Module> {
  return loading.catch((cause: unknown) => {
    if (!codeOf(cause)?.endsWith('MODULE_NOT_FOUND')) throw cause;
    throw new WindlassError('USAGE', `${label} needs ${title}; run: npm install ${name}`, { cause });
  });
}
