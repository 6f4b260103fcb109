import type { DdlGenerator } from '../../../lib/core/contracts/blueprint.js';
import { declarationsOf } from './declarations.js';
import { dialect } from './dialect.js';

export const blueprint: DdlGenerator = { dialect, declarationsOf };
