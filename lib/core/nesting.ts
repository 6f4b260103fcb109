import type { Column } from './types.js';

/** Where the literal of one of PostgreSQL's arrays, ranges or records holds values that need a check. It is plain data. */
export type Nesting =
  | { readonly kind: 'value'; readonly column: Column }
  | { readonly kind: 'array' | 'range' | 'multirange'; readonly of: Nesting }
  | { readonly kind: 'record'; readonly fields: readonly (Nesting | null)[] };
