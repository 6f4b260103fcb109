import type { Step } from '../../../lib/core/contracts/dialect.js';
import type { Session } from './session.js';

/** A step whose statements depend on the server's answers. Its `sql` is the main one, which a dry run shows. */
export interface DynamicStep extends Step {
  readonly run: (session: Session) => Promise<unknown>;
}

export function dynamicStep(sql: string, run: DynamicStep['run']): DynamicStep {
  return { sql, run };
}

export function isDynamicStep(step: Step): step is DynamicStep {
  return 'run' in step;
}
