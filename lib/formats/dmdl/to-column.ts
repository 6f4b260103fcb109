import type { SourceColumn } from '../../core/contracts/source.js';
import { unquotedName } from '../../core/names.js';
import { type Column, EXTENDED_TYPES, type FileField, type TypeName } from '../../core/types.js';
import type { Attributes, Elements } from './attributes.js';
import type { AttributeName } from './known-attributes.js';
import { dmdlError } from './position.js';
import type { Property } from './structure.js';

export type FileFamily = 'windgate.csv' | 'directio.csv' | 'directio.tsv';

export type DmdlColumn = Column & Pick<SourceColumn, 'seenScale'>;

const LIMITED_TYPES: Record<string, readonly TypeName[]> = {
  length: ['TEXT', 'BINARY'],
  precision: ['DECIMAL'],
  scale: ['DECIMAL', 'TIME', 'DATETIME', 'TIMESTAMPTZ'],
  seen_scale: ['DECIMAL'],
};

const ROLES: Record<string, { readonly role: FileField['role']; readonly types?: readonly TypeName[] }> = {
  ignore: { role: 'ignore' },
  file_name: { role: 'fileName', types: ['TEXT'] },
  line_number: { role: 'lineNumber', types: ['INT', 'LONG'] },
  record_number: { role: 'recordNumber', types: ['INT', 'LONG'] },
};

/** `csvFamily` selects which tool's CSV attributes apply. The other's are only checked. */
export function toColumn(
  property: Property,
  attributes: Attributes,
  csvFamily: FileFamily | undefined,
): DmdlColumn {
  const [windgate, directIo, tsv] = (['windgate.csv', 'directio.csv', 'directio.tsv'] as const).map(
    (family) => fileField(family, attributes, property.type),
  );
  const facts = attributes.get('windlass.column');
  return withoutUndefined({
    name: facts?.text('name') ?? property.name.text,
    type: property.type,
    ...(facts && typeFacts(facts, property.type)),
    sqlName: sqlNameOf(attributes),
    csv: csvFamily && (csvFamily === 'windgate.csv' ? windgate : directIo),
    tsv,
  });
}

function typeFacts(facts: Elements, basic: TypeName): Omit<DmdlColumn, 'name'> {
  const type = (facts.text('type')?.toUpperCase() ?? basic) as TypeName;
  if (type !== basic) {
    if (!EXTENDED_TYPES.includes(type)) facts.refuse('type', `must be one of ${EXTENDED_TYPES.join(', ')}`);
    if (basic !== 'TEXT') facts.refuse('type', `${type} needs a property of TEXT`);
  }
  const [length, precision, scale, seenScale] = Object.entries(LIMITED_TYPES).map(([element, types]) => {
    const limit = facts.integer(element);
    if (limit !== undefined && !types.includes(type)) facts.refuse(element, `does not apply to ${type}`);
    return limit;
  });
  if (precision === 0) facts.refuse('precision', 'must be at least 1');
  const maxScale = type === 'DECIMAL' ? (precision ?? 1000) : 9;
  if (scale !== undefined && scale > maxScale) facts.refuse('scale', `must be at most ${maxScale}`);
  return {
    type,
    nullable: facts.flag('nullable'),
    length,
    precision,
    // As in SQL, a precision alone means whole numbers.
    scale: scale ?? (precision && 0),
    seenScale,
    native: nativeOf(facts),
  };
}

function nativeOf(facts: Elements): Column['native'] {
  const [database, declaration] = [facts.text('database'), facts.text('declaration')];
  if (database !== undefined && declaration !== undefined) return { database, declaration };
  if (database !== undefined) facts.refuse('database', 'needs the element declaration');
  if (declaration !== undefined) facts.refuse('declaration', 'needs the element database');
  return undefined;
}

function sqlNameOf(attributes: Attributes): string | undefined {
  const current = attributes.get('windgate.jdbc.column');
  const old = attributes.get('windgate.column');
  if (current && old) throw dmdlError(old.at, '@windgate.column repeats @windgate.jdbc.column');
  const name = current?.text('name') ?? old?.text('value');
  return name && unquotedName(name);
}

function fileField(family: FileFamily, attributes: Attributes, type: TypeName): FileField | undefined {
  const [first, second] = [...attributes].filter(([name]) => name.startsWith(`${family}.`));
  if (second) throw dmdlError(second[1].at, `a property takes only one attribute of @${family}`);
  return first && fieldFrom(...first, type);
}

function fieldFrom(attribute: AttributeName, elements: Elements, type: TypeName): FileField {
  const marker = ROLES[attribute.split('.').at(-1)!];
  if (marker?.types && !marker.types.includes(type)) {
    throw dmdlError(elements.at, `@${attribute} needs a property of ${marker.types.join(' or ')}`);
  }
  if (marker) return { role: marker.role };
  const quote = elements.text('quote')?.toLowerCase() ?? 'default';
  if (!['default', 'needed', 'always'].includes(quote)) {
    elements.refuse('quote', 'must be "default", "needed" or "always"');
  }
  return withoutUndefined({ name: elements.text('name'), alwaysQuoted: quote === 'always' || undefined });
}

/** The object without its undefined members, so that a model holds only what was said. */
export function withoutUndefined<Facts extends object>(facts: Facts): Facts {
  return Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined)) as Facts;
}
