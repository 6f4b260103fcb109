import type { LogicalType, ParquetType, SchemaElement } from 'hyparquet';
import type { SourceColumn } from '../../../core/contracts/source.js';
import { quoted } from '../../../core/errors.js';
import { hasDate, type TypeName } from '../../../core/types.js';
import { damaged, requireCount } from './errors.js';
import * as numbers from './number-texts.js';
import * as texts from './texts.js';
import * as times from './time-texts.js';
import type { ColumnHints, WriterHints } from './writer-hints.js';

/** A column of a file, and how its values become cells. */
export interface Field {
  readonly column: SourceColumn;
  readonly physical: ParquetType;
  /** The bytes of each value, or 0 if they vary. */
  readonly width: number;
  readonly text: texts.ValueText;
}

type Reading = Partial<SourceColumn> & { type: TypeName; text: texts.ValueText };

const WIDTHS = { BOOLEAN: 1, INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8, BYTE_ARRAY: 0 };
const SCALES = { MILLIS: 3, MICROS: 6, NANOS: 9 };
const MAX_PRECISION = 1000;

/** Returns the field for a column, or a description of its type if that is not supported. */
export function fieldOf(element: SchemaElement, writer: WriterHints): Field | string {
  const { name, type: physical, repetition_type } = element;
  const hints = writer.columns.get(name) ?? {};
  const logical = element.logical_type ?? fromConverted(element, hints);
  if (element.num_children || repetition_type === 'REPEATED') {
    return `nested (${logical?.type ?? (element.num_children ? 'STRUCT' : 'LIST')})`;
  }
  if (!physical || !repetition_type) throw damaged(`column ${quoted(name)} has no type`);
  const width =
    physical === 'FIXED_LEN_BYTE_ARRAY'
      ? requireCount(element.type_length || -1, 'a width')
      : WIDTHS[physical];
  const isInteger = physical.startsWith('INT') && (!logical || logical.type === 'INTEGER');
  if (isInteger && hints.codedAs) return `of the type ${hints.codedAs}`;
  const reading =
    fromHints(hints, logical, physical) ??
    (logical && logical.type !== 'NULL'
      ? annotated(logical, physical, width, writer.hasInfinity)
      : UNANNOTATED[physical]);
  if (!reading) return `${logical?.type ?? 'of an unknown type'} stored as ${physical}`;
  const { text: stored, ...column } = reading;
  const text = writer.isJulian && hasDate(column.type) ? times.julian(stored) : stored;
  const required = repetition_type === 'REQUIRED' && { nullable: false };
  return { column: { name, cells: 'canonical', ...required, ...column }, physical, width, text };
}

const UNANNOTATED: Record<ParquetType, Reading> = {
  BOOLEAN: { type: 'BOOLEAN', text: texts.boolean },
  INT32: { type: 'INT', text: numbers.int32(0) },
  INT64: { type: 'LONG', text: numbers.int64(0) },
  INT96: { type: 'DATETIME', scale: 9, extended: true, text: times.int96(false) },
  FLOAT: { type: 'FLOAT', text: numbers.float },
  DOUBLE: { type: 'DOUBLE', text: numbers.double },
  BYTE_ARRAY: { type: 'BINARY', text: texts.binary },
  FIXED_LEN_BYTE_ARRAY: { type: 'BINARY', text: texts.binary },
};

/** Uses the writer's metadata where it says more than the Parquet type. */
function fromHints(
  { durationScale, isInstant }: ColumnHints,
  logical: LogicalType | undefined,
  physical: ParquetType,
): Reading | undefined {
  if (physical === 'INT96' && isInstant)
    return { ...UNANNOTATED.INT96, type: 'TIMESTAMPTZ', text: times.int96(true) };
  if (physical !== 'INT64' || durationScale === undefined) return undefined;
  // fastparquet stores every duration as a TIME, whatever unit the frame had.
  const scale = logical?.type === 'TIME' ? SCALES[logical.unit] : durationScale;
  if (scale > 9) throw damaged('a duration has an unknown unit');
  return {
    type: 'TEXT',
    native: { database: 'postgres', declaration: 'interval' },
    text: times.duration(scale),
  };
}

/** A type that is narrower than its storage is `unchecked`, since the storage may hold more. */
function annotated(
  logical: LogicalType,
  physical: ParquetType,
  width: number,
  hasInfinity: boolean,
): Reading | undefined {
  const on = (wanted: ParquetType, reading: Reading): Reading | undefined =>
    physical === wanted ? reading : undefined;
  switch (logical.type) {
    case 'STRING':
    case 'ENUM':
      return on('BYTE_ARRAY', { type: 'TEXT', text: texts.utf8 });
    case 'JSON':
      return on('BYTE_ARRAY', { type: 'JSON', cells: 'unchecked', text: texts.utf8 });
    case 'BSON':
    case 'GEOMETRY':
    case 'GEOGRAPHY':
      return on('BYTE_ARRAY', UNANNOTATED.BYTE_ARRAY);
    case 'UUID':
      return width === 16 ? { type: 'UUID', text: texts.uuid } : undefined;
    case 'FLOAT16':
      return width === 2 ? { type: 'FLOAT', text: numbers.float16 } : undefined;
    case 'INTEGER':
      return on(logical.bitWidth === 64 ? 'INT64' : 'INT32', integer(logical.bitWidth, logical.isSigned));
    case 'DECIMAL':
      return decimal(
        requireCount(logical.precision, 'a precision'),
        requireCount(logical.scale, 'a scale'),
        physical,
      );
    case 'DATE':
      return on('INT32', { type: 'DATE', extended: true, text: times.date(hasInfinity) });
    case 'TIME': {
      const scale = SCALES[logical.unit];
      const text = times.time(scale);
      return on(scale === 3 ? 'INT32' : 'INT64', { type: 'TIME', scale, timeRange: [0, 86_400], text });
    }
    case 'TIMESTAMP': {
      const { isAdjustedToUTC: isUtc, unit } = logical;
      const text = times.timestamp(SCALES[unit], isUtc, hasInfinity);
      return on('INT64', {
        type: isUtc ? 'TIMESTAMPTZ' : 'DATETIME',
        scale: SCALES[unit],
        extended: true,
        text,
      });
    }
    default:
      return undefined;
  }
}

function integer(bits: number, signed: boolean): Reading {
  if (bits === 64)
    return signed ? UNANNOTATED.INT64 : { type: 'DECIMAL', precision: 20, scale: 0, text: numbers.uint64 };
  if (bits === 32) return signed ? UNANNOTATED.INT32 : { type: 'LONG', text: numbers.uint32 };
  const type = signed ? (bits === 8 ? 'BYTE' : 'SHORT') : bits === 8 ? 'SHORT' : 'INT';
  return { type, cells: 'unchecked', text: signed ? UNANNOTATED.INT32.text : numbers.uint32 };
}

function decimal(precision: number, scale: number, physical: ParquetType): Reading | undefined {
  if (precision === 0 || precision > MAX_PRECISION || scale > precision) return undefined;
  const column = { type: 'DECIMAL', precision, scale, cells: 'unchecked' } as const;
  if (physical === 'INT32') return { ...column, text: numbers.int32(scale) };
  if (physical === 'INT64') return { ...column, text: numbers.int64(scale) };
  return physical.endsWith('BYTE_ARRAY') ? { ...column, text: numbers.bigEndian(scale) } : undefined;
}

/** Translates a legacy converted type to a logical type. */
function fromConverted(
  { converted_type: name, precision = 0, scale = 0 }: SchemaElement,
  { isInstant = true }: ColumnHints,
): LogicalType | undefined {
  if (name === undefined) return undefined;
  const [kind, size] = name.split('_');
  if (kind === 'INT' || kind === 'UINT')
    return { type: 'INTEGER', bitWidth: Number(size), isSigned: kind === 'INT' };
  if (kind === 'TIME' || kind === 'TIMESTAMP') {
    return { type: kind, isAdjustedToUTC: isInstant, unit: size as 'MILLIS' | 'MICROS' };
  }
  if (kind === 'DECIMAL') return { type: kind, precision, scale };
  return { type: kind === 'UTF8' ? 'STRING' : kind } as LogicalType;
}
