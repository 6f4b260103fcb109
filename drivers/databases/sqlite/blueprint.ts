import type { DdlGenerator } from '../../../lib/core/contracts/blueprint.js';
import { dialect } from './dialect.js';
import { declarationOf } from './types.js';

export const blueprint: DdlGenerator = { dialect, declarationsOf: (columns) => columns.map(declarationOf) };
