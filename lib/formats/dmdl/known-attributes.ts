export type ElementKind = 'text' | 'flag' | 'integer' | 'name' | 'names';

export interface AttributeRule {
  readonly on: 'model' | 'property';
  readonly elements: Readonly<Record<string, ElementKind>>;
  readonly required?: string;
}

const CSV = {
  charset: 'text',
  has_header: 'flag',
  force_header: 'flag',
  true: 'text',
  false: 'text',
  date: 'text',
  datetime: 'text',
} as const;

const DIRECT_IO = { allow_linefeed: 'flag', compression: 'text' } as const;
const MARKER = { on: 'property', elements: {} } as const;
const CSV_FIELD = { on: 'property', elements: { name: 'text', quote: 'text' } } as const;

export const KNOWN_ATTRIBUTES = {
  namespace: { on: 'model', elements: { value: 'name' }, required: 'value' },
  auto_projection: { on: 'model', elements: {} },

  'windgate.csv': { on: 'model', elements: CSV },
  'windgate.csv.field': CSV_FIELD,
  'windgate.csv.ignore': MARKER,
  'windgate.csv.file_name': MARKER,
  'windgate.csv.line_number': MARKER,
  'windgate.csv.record_number': MARKER,
  'windgate.jdbc.table': { on: 'model', elements: { name: 'text' }, required: 'name' },
  'windgate.jdbc.column': { on: 'property', elements: { name: 'text' }, required: 'name' },
  'windgate.column': { on: 'property', elements: { value: 'text' }, required: 'value' },
  'windgate.stream_format': { on: 'model', elements: { type: 'text' }, required: 'type' },

  'directio.csv': { on: 'model', elements: { ...CSV, ...DIRECT_IO } },
  'directio.csv.field': CSV_FIELD,
  'directio.csv.ignore': MARKER,
  'directio.csv.file_name': MARKER,
  'directio.csv.line_number': MARKER,
  'directio.csv.record_number': MARKER,
  'directio.tsv': { on: 'model', elements: { charset: 'text', has_header: 'flag', ...DIRECT_IO } },
  'directio.tsv.field': { on: 'property', elements: { name: 'text' } },
  'directio.tsv.ignore': MARKER,
  'directio.tsv.file_name': MARKER,

  'windlass.key': { on: 'model', elements: { columns: 'names' }, required: 'columns' },
  'windlass.column': {
    on: 'property',
    elements: {
      name: 'text',
      type: 'text',
      nullable: 'flag',
      length: 'integer',
      precision: 'integer',
      scale: 'integer',
      seen_scale: 'integer',
      database: 'text',
      declaration: 'text',
    },
  },
} as const satisfies Record<string, AttributeRule>;

export type AttributeName = keyof typeof KNOWN_ATTRIBUTES;

/** In these families an unknown attribute is a misspelling. */
export const KNOWN_FAMILY = /^(?:windgate|windlass|directio\.[ct]sv)(?:\.|$)/;
