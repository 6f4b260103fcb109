import type { ParquetType } from 'hyparquet';
import type { SchemaElement } from 'hyparquet-writer';
import { PlainFormat } from '../../../core/kernel-codes.js';
import type { TargetColumn } from '../../../core/target-column.js';
import type { PlainType } from '../plain-type.js';

/** How a column is stored in a file. */
export interface Storage {
  readonly element: SchemaElement & { type: ParquetType };
  readonly plain: PlainType;
}

type Annotation = Omit<SchemaElement, 'name' | 'type'>;

/**
 * Takes a column from `targetColumnOf`. It sets both logical and converted types, because older readers know only the
 * latter.
 */
export function storageOf(targetColumn: TargetColumn): Storage {
  const { name, nullable, precision = 0, scale = 0 } = targetColumn;
  const unit = scale > 6 ? 'NANOS' : 'MICROS';

  function stored(type: ParquetType, format: PlainFormat, annotation?: Annotation): Storage {
    const repetition_type = nullable === false ? 'REQUIRED' : 'OPTIONAL';
    return { element: { name, type, repetition_type, ...annotation }, plain: { format, scale } };
  }

  switch (targetColumn.type) {
    case 'BOOLEAN':
      return stored('BOOLEAN', PlainFormat.Boolean);
    // hyparquet-writer gives the logical type INTEGER a width of the wrong Thrift type.
    case 'BYTE':
      return stored('INT32', PlainFormat.Int32, { converted_type: 'INT_8' });
    case 'SHORT':
      return stored('INT32', PlainFormat.Int32, { converted_type: 'INT_16' });
    case 'INT':
      return stored('INT32', PlainFormat.Int32, { converted_type: 'INT_32' });
    case 'LONG':
      return stored('INT64', PlainFormat.Int64, { converted_type: 'INT_64' });
    case 'FLOAT':
      return stored('FLOAT', PlainFormat.Float);
    case 'DOUBLE':
      return stored('DOUBLE', PlainFormat.Double);
    case 'DECIMAL': {
      const logical_type = { type: 'DECIMAL', precision, scale } as const;
      const decimal: Annotation = { converted_type: 'DECIMAL', precision, scale, logical_type };
      if (precision <= 9) return stored('INT32', PlainFormat.Int32, decimal);
      if (precision <= 18) return stored('INT64', PlainFormat.Int64, decimal);
      return stored('FIXED_LEN_BYTE_ARRAY', PlainFormat.BigEndian, { ...decimal, type_length: 16 });
    }
    case 'TEXT':
      return stored('BYTE_ARRAY', PlainFormat.Text, {
        converted_type: 'UTF8',
        logical_type: { type: 'STRING' },
      });
    case 'JSON':
      return stored('BYTE_ARRAY', PlainFormat.Text, {
        converted_type: 'JSON',
        logical_type: { type: 'JSON' },
      });
    case 'UUID':
      return stored('FIXED_LEN_BYTE_ARRAY', PlainFormat.Uuid, {
        type_length: 16,
        logical_type: { type: 'UUID' },
      });
    case 'BINARY':
      return stored('BYTE_ARRAY', PlainFormat.Bytes);
    case 'DATE':
      return stored('INT32', PlainFormat.Date, { converted_type: 'DATE', logical_type: { type: 'DATE' } });
    case 'TIME':
      return stored('INT64', PlainFormat.Time, {
        logical_type: { type: 'TIME', isAdjustedToUTC: false, unit },
      });
    default: {
      const isAdjustedToUTC = targetColumn.type === 'TIMESTAMPTZ';
      return stored('INT64', PlainFormat.Timestamp, {
        // The converted type means an instant.
        converted_type: isAdjustedToUTC && unit === 'MICROS' ? 'TIMESTAMP_MICROS' : undefined,
        logical_type: { type: 'TIMESTAMP', isAdjustedToUTC, unit },
      });
    }
  }
}
