import type { BATCH_ARGUMENTS, OptionsOf } from '../../core/options/definitions.js';
import type { SchemaOptions } from '../../core/options/schemas.js';
import type { TransferOptions } from './plan-transfer.js';

export type CopyOptions = Omit<TransferOptions, 'transform'> &
  SchemaOptions &
  OptionsOf<typeof BATCH_ARGUMENTS> & {
    /** The operators that the records go through, or the file of a module that exports them. */
    transform?: TransferOptions['transform'] | string;
  };
