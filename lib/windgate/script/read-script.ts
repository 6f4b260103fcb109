import { fileURLToPath } from 'node:url';
import { WindlassError } from '../../core/errors.js';
import { type ClassPath, findOnClassPath } from '../class-path.js';
import { parseProperties, type Properties, readProperties } from '../properties.js';

export async function readScript(location: string, classPath: ClassPath): Promise<Properties> {
  const [, scheme, rest = ''] = /^([a-z][a-z\d+.-]+):(.*)$/is.exec(location) ?? [];
  switch (scheme?.toLowerCase()) {
    case undefined:
      return readProperties(location, 'the script');
    case 'file':
      return readProperties(fileURLToPath(location), 'the script');
    case 'classpath': {
      const bytes = await findOnClassPath(rest.replace(/^\/+/, ''), classPath);
      if (bytes) return parseProperties(bytes);
      const searched = classPath[0]
        ? `it is not in ${classPath[0]}, nor in the libraries`
        : 'ASAKUSA_HOME is not set';
      throw new WindlassError('USAGE', `cannot find the script ${location}: ${searched}`);
    }
    default:
      throw new WindlassError(
        'USAGE',
        `a script is a path, or starts with file: or classpath:, not with ${scheme}:`,
      );
  }
}
