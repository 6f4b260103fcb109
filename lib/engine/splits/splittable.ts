import type { Endpoint, Scope } from '../../endpoints/endpoint.js';
import type { Stage } from '../../records/operators/stage.js';
import type { RejectOptions, TargetOptions } from '../../core/options/definitions.js';
import type { SplitOptions } from '../../core/options/splits.js';
import type { Reading } from '../reading/reading.js';

/** A planned transfer, as far as its splits care. */
export interface Splittable {
  readonly source: Endpoint;
  readonly target: Endpoint;
  readonly targetOptions: TargetOptions;
  readonly inputs: readonly Endpoint[];
  readonly reading: Reading;
  readonly stages: readonly Stage[];
  readonly scope: Scope;
  readonly options: SplitOptions & RejectOptions & { readonly transform?: unknown };
  /** Loading the same rows twice gives another result than once. */
  readonly addsRows: boolean;
}
