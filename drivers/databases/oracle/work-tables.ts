import { isAbandoned, stagingNameFor } from '../../../lib/core/contracts/temporary-names.js';
import { qualified } from './names.js';

// Staging tables, and tables that are being created, outlive a killed run. Their names identify the run that made them.

export const WORK_TABLES = String.raw`SELECT owner, table_name FROM all_tables WHERE table_name LIKE 'WINDLASS\_%' ESCAPE '\'`;

/** It needs no quotes, and may be given a suffix. */
export function newWorkTable(): string {
  return stagingNameFor('oracle').slice(1).replaceAll('-', '_').toUpperCase();
}

/** The statements that drop those of the work tables whose runs are gone. */
export function dropsOfLeftovers(tables: readonly [owner: string, name: string][]): string[] {
  return tables
    .filter(([, name]) => isAbandoned(`_${name.toLowerCase().split('_').slice(0, 6).join('-')}`))
    .map(([owner, name]) => `DROP TABLE ${qualified(owner, name)} PURGE`);
}
