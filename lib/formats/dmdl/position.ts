import { WindlassError } from '../../core/errors.js';

/** A place in a DMDL file. Lines and columns count from 1. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export function describePosition({ file, line, column }: Position): string {
  return `${file}, line ${line}, column ${column}`;
}

export function dmdlError(at: Position, reason: string): WindlassError {
  return new WindlassError('USAGE', `${describePosition(at)}: ${reason}`, {
    source: at.file,
    line: at.line,
    column: String(at.column),
  });
}
