import { quoted, WindlassError } from '../core/errors.js';
import { type ClassPath, findOnClassPath } from './class-path.js';
import { parseProperties } from './properties.js';

// What Asakusa's batch runner tells its commands through the environment.

const MODE = '_ASAKUSA_APP_EXECUTION_MODE';
const BATCH_ID = '_ASAKUSA_APP_BATCH_ID';
const BUILD_ID = '_ASAKUSA_APP_BUILD_ID';

function given(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

/** An unknown mode is refused, as it may be a misspelt simulation. */
export function isSimulation(): boolean {
  const mode = given(MODE)?.toLowerCase() ?? 'production';
  if (mode !== 'production' && mode !== 'simulation')
    throw new WindlassError('USAGE', `${MODE} must be production or simulation, not ${quoted(mode)}`);
  return mode === 'simulation';
}

/** Refuses a deployed application that is another build than the caller's. */
export async function verifyBuild(classPath: ClassPath): Promise<void> {
  const [batchId, buildId] = [given(BATCH_ID), given(BUILD_ID)];
  if (batchId === undefined || buildId === undefined) return;
  for (const entry of classPath) {
    const bytes = await findOnClassPath('META-INF/asakusa/application.properties', [entry]);
    const [ownBatch, ownBuild = ''] = [BATCH_ID, BUILD_ID].map(
      (key) => bytes && parseProperties(bytes).get(key)?.value.trim(),
    );
    if (ownBatch === batchId && ownBuild !== buildId)
      throw new WindlassError(
        'USAGE',
        `${entry} is build ${quoted(ownBuild)}, but ${BUILD_ID} is ${quoted(buildId)}`,
      );
  }
}
