import type { DdlGenerator } from '../../../lib/core/contracts/blueprint.js';
import { declarationsOf } from './declarations.js';
import { newDialect } from './dialect.js';
import { quoteStored, toStore } from './names.js';

/** It is given a model's names, not those of the catalog. */
export const blueprint: DdlGenerator = {
  dialect: { ...newDialect(), quote: (name) => quoteStored(toStore(name)) },
  declarationsOf,
};
