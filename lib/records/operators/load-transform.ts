import { resolve } from 'node:path';
import { messageOf, WindlassError } from '../../core/errors.js';
import { importDefault } from '../plugins/import-default.js';
import type { Operators } from './stage.js';

const MODULES = new WeakMap<object, string>();

/** The file that operators were loaded from, if they were. */
export function moduleOf(operators: unknown): string | undefined {
  return MODULES.get(operators as object);
}

/** A module's default export: operators, or a function from the batch arguments to them. */
export async function loadTransform(path: string, args: object): Promise<Operators> {
  const exported = await importDefault(path);
  let operators: unknown = exported;
  try {
    if (typeof exported === 'function') operators = await exported(args);
  } catch (cause) {
    throw new WindlassError('USAGE', `${path}: ${messageOf(cause)}`, { cause });
  }
  if (typeof operators === 'object' && operators !== null) {
    MODULES.set(operators, resolve(path));
    return operators as Operators;
  }
  throw new WindlassError(
    'USAGE',
    `${path} must export as its default an operator such as update(…), a list of them, or a function of the arguments that gives one`,
  );
}
