import type { DdlGenerator } from '../../../lib/core/contracts/blueprint.js';
import { declarationsOf } from './declarations.js';
import { dialect } from './dialect.js';

export function blueprintOf(isMariaDb: boolean): DdlGenerator {
  return { dialect, declarationsOf: (columns) => declarationsOf(columns, isMariaDb) };
}
