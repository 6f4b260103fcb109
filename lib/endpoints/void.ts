import { HOLDS_ANY_TEXT } from '../core/target-column.js';
import { emptySource } from './empty-source.js';
import type { Endpoint } from './endpoint.js';

const label = 'void';

/** As a source it has no rows, and as a target it discards them. */
export const VOID: Endpoint = {
  kind: 'custom',
  identity: '',
  label,
  options: [],
  isEmpty: true,

  source: () => async () => emptySource({ name: label, unit: 'record' }),

  target: () => async () => ({
    wantsTypes: false,
    atomic: true,
    plan: async ({ columns }) => ({
      targetColumns: columns.map(({ name, type }) => ({ name, type, ...HOLDS_ANY_TEXT })),
      statements: [],
      async write(batches) {
        let rows = 0;
        for await (const batch of batches) rows += batch.rows;
        return rows;
      },
      commit: async () => {},
    }),
    close: async () => {},
  }),
};
