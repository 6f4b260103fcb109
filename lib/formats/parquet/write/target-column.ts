import type { SourceColumn } from '../../../core/contracts/source.js';
import type { TargetColumn } from '../../../core/target-column.js';
import { MAX_VALUE_BYTES, MIB } from '../limits.js';

/** Spark and Hive refuse a wider decimal, and DuckDB reads one as a double. */
const MAX_PRECISION = 38;

/** The scale for a decimal that declares none, or that declares more digits than fit. */
const USUAL_SCALE = 18;

/** The whole days that 64 bits of nanoseconds span. */
const FIRST_NANOS_DAY = '1677-09-22';
const LAST_NANOS_DAY = '2262-04-10';

/** Returns a column as Parquet stores it. A DECIMAL always gets a precision and a scale, and a time gets a scale. */
export function targetColumnOf(column: SourceColumn): TargetColumn {
  const { name, type, nullable, scale = 0 } = column;
  const targetColumn = { name, type, nullable };
  switch (type) {
    case 'DECIMAL':
      return { ...targetColumn, ...decimalSize(column) };
    case 'TIME':
      return { ...targetColumn, scale: scale > 6 ? 9 : 6 };
    case 'DATETIME':
    case 'TIMESTAMPTZ':
      return scale > 6
        ? { ...targetColumn, scale: 9, validate: validateNanos }
        : { ...targetColumn, scale: 6 };
    case 'TEXT':
      return { ...targetColumn, maxBytes: MAX_VALUE_BYTES };
    case 'JSON':
      return { ...targetColumn, validate: validateJsonSize };
    case 'BINARY':
      return { ...targetColumn, length: MAX_VALUE_BYTES };
    default:
      return targetColumn;
  }
}

function decimalSize({
  precision,
  scale,
  seenScale,
}: SourceColumn): Pick<TargetColumn, 'precision' | 'scale'> {
  const places = Math.max(scale ?? (precision === undefined ? (seenScale ?? USUAL_SCALE) : 0), 0);
  if (precision === undefined) return { precision: MAX_PRECISION, scale: Math.min(places, MAX_PRECISION) };
  const whole = Math.max(precision - (scale ?? 0), 0);
  return {
    precision: Math.min(whole + places, MAX_PRECISION),
    scale: Math.min(places, Math.max(MAX_PRECISION - whole, USUAL_SCALE)),
  };
}

function validateNanos(text: string): string | undefined {
  const day = text.slice(0, FIRST_NANOS_DAY.length);
  if (day >= FIRST_NANOS_DAY && day <= LAST_NANOS_DAY) return undefined;
  return `is outside ${FIRST_NANOS_DAY} to ${LAST_NANOS_DAY}, the range of Parquet's nanoseconds; declare a scale of 6`;
}

function validateJsonSize(text: string): string | undefined {
  return Buffer.byteLength(text) > MAX_VALUE_BYTES ? `is over ${MAX_VALUE_BYTES / MIB} MiB` : undefined;
}
validateJsonSize.safeBytes = MAX_VALUE_BYTES;
