// The kernels import this file too, so it has only enums.

/** How PostgreSQL's binary COPY spells a value. */
export const enum BinaryFormat {
  Text,
  Jsonb,
  Boolean,
  Int16,
  Int32,
  Int64,
  Float32,
  Float64,
  Numeric,
  Date,
  Time,
  Timestamp,
  Instant,
  Uuid,
  Bytes,
}

/** What ran out, or was met, when the reader of binary COPY stopped. */
export const enum TuplesEnd {
  Input,
  Text,
  Rows,
  Trailer,
  Malformed,
}
