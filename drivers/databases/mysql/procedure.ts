import type { Step } from '../../../lib/core/contracts/dialect.js';
import type { Session } from './session.js';

/** A step whose statements depend on the server's answers. Its `sql` is the main one, which a dry run shows. */
export interface Procedure extends Step {
  readonly run: (session: Session) => Promise<unknown>;
}

export function procedure(sql: string, run: Procedure['run']): Procedure {
  return { sql, run };
}

export function isProcedure(step: Step): step is Procedure {
  return 'run' in step;
}
