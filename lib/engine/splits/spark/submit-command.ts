import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { WindlassError } from '../../../core/errors.js';
import { spelled } from '../../../core/options/advice.js';
import type { SplitOptions } from '../../../core/options/splits.js';
import { HOME } from './protocol.js';

/** The command that runs the launcher, but for the launcher's own argument. It throws if there is no Spark. */
export function submitCommand({ master, sparkConf = {} }: SplitOptions): string[] {
  return [
    findSubmit(),
    ...(master === undefined ? [] : ['--master', master]),
    ...Object.entries({ 'spark.app.name': 'windlass', ...sparkConf }).flatMap(([name, value]) => [
      '--conf',
      `${name}=${value}`,
    ]),
    // The launcher talks to this process.
    '--deploy-mode',
    'client',
    join(HOME, 'spark', 'launcher.py'),
  ];
}

function findSubmit(): string {
  const { SPARK_HOME, PATH = '' } = process.env;
  const folders = SPARK_HOME ? [join(SPARK_HOME, 'bin')] : PATH.split(delimiter).filter(Boolean);
  const found = folders.map((folder) => resolve(folder, 'spark-submit')).find((path) => existsSync(path));
  if (found !== undefined) return found;
  const where = SPARK_HOME
    ? `in ${folders[0]}, where SPARK_HOME points`
    : 'on the PATH, and SPARK_HOME is not set';
  throw new WindlassError(
    'USAGE',
    `${spelled('transfer', 'engine', 'spark')} needs spark-submit, which is not ${where}`,
  );
}
