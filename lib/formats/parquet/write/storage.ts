import type { ParquetType } from 'hyparquet';
import type { SchemaElement } from 'hyparquet-writer';
import type { TargetColumn } from '../../../core/target-column.js';
import * as orders from './orders.js';
import * as plain from './plain-values.js';

/** How a column is stored in a file. */
export interface Storage {
  readonly element: SchemaElement & { type: ParquetType };
  readonly write: plain.WriteValue;
  readonly order: orders.Order;
}

type Annotation = Omit<SchemaElement, 'name' | 'type'>;

const ORDERS = {
  BOOLEAN: orders.BOOLEANS,
  INT32: orders.INTS,
  INT64: orders.LONGS,
  FLOAT: orders.FLOATS,
  DOUBLE: orders.DOUBLES,
  BYTE_ARRAY: orders.BYTE_ARRAYS,
  FIXED_LEN_BYTE_ARRAY: orders.UUIDS,
};

/**
 * Takes a column from `targetColumnOf`. It sets both logical and converted types, because older readers know only the
 * latter.
 */
export function storageOf(targetColumn: TargetColumn): Storage {
  const { name, nullable, precision = 0, scale = 0 } = targetColumn;
  const unit = scale > 6 ? 'NANOS' : 'MICROS';

  function stored(type: keyof typeof ORDERS, write: plain.WriteValue, annotation?: Annotation): Storage {
    const repetition_type = nullable === false ? 'REQUIRED' : 'OPTIONAL';
    return { element: { name, type, repetition_type, ...annotation }, write, order: ORDERS[type] };
  }

  switch (targetColumn.type) {
    case 'BOOLEAN':
      return stored('BOOLEAN', plain.writeBoolean);
    // hyparquet-writer gives the logical type INTEGER a width of the wrong Thrift type.
    case 'BYTE':
      return stored('INT32', plain.writeInt, { converted_type: 'INT_8' });
    case 'SHORT':
      return stored('INT32', plain.writeInt, { converted_type: 'INT_16' });
    case 'INT':
      return stored('INT32', plain.writeInt, { converted_type: 'INT_32' });
    case 'LONG':
      return stored('INT64', plain.writeLong, { converted_type: 'INT_64' });
    case 'FLOAT':
      return stored('FLOAT', plain.writeFloat);
    case 'DOUBLE':
      return stored('DOUBLE', plain.writeDouble);
    case 'DECIMAL': {
      const logical_type = { type: 'DECIMAL', precision, scale } as const;
      const decimal: Annotation = { converted_type: 'DECIMAL', precision, scale, logical_type };
      if (precision <= 9)
        return { ...stored('INT32', plain.writeDecimal32, decimal), order: orders.SHORT_DECIMALS };
      if (precision <= 18) return stored('INT64', plain.writeDecimal64, decimal);
      const fixed = stored('FIXED_LEN_BYTE_ARRAY', plain.writeDecimal128, { ...decimal, type_length: 16 });
      return { ...fixed, order: orders.LONG_DECIMALS };
    }
    case 'TEXT':
      return stored('BYTE_ARRAY', plain.writeText, {
        converted_type: 'UTF8',
        logical_type: { type: 'STRING' },
      });
    case 'JSON':
      return stored('BYTE_ARRAY', plain.writeText, {
        converted_type: 'JSON',
        logical_type: { type: 'JSON' },
      });
    case 'UUID':
      return stored('FIXED_LEN_BYTE_ARRAY', plain.writeUuid, {
        type_length: 16,
        logical_type: { type: 'UUID' },
      });
    case 'BINARY':
      return stored('BYTE_ARRAY', plain.writeBinary);
    case 'DATE':
      return stored('INT32', plain.writeDate, { converted_type: 'DATE', logical_type: { type: 'DATE' } });
    case 'TIME':
      return stored('INT64', plain.timeWriter(scale), {
        logical_type: { type: 'TIME', isAdjustedToUTC: false, unit },
      });
    default: {
      const isAdjustedToUTC = targetColumn.type === 'TIMESTAMPTZ';
      return stored('INT64', plain.timeWriter(scale), {
        // The converted type means an instant.
        converted_type: isAdjustedToUTC && unit === 'MICROS' ? 'TIMESTAMP_MICROS' : undefined,
        logical_type: { type: 'TIMESTAMP', isAdjustedToUTC, unit },
      });
    }
  }
}
