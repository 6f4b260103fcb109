import type { Batch } from '../batch.js';
import type { Origin } from '../fault.js';
import type { TargetColumn } from '../target-column.js';
import type { Context } from './context.js';
import type { OpenFile } from './file-store.js';
import type { Rows, SourceColumn } from './source.js';

/** Resolves as soon as the columns are known. It is called once for each file of a set. */
export type Decoder = (
  chunks: AsyncIterable<Buffer>,
  origin: Origin,
  context: Context,
  file: DecodedFile,
) => Promise<Rows>;

export interface DecodedFile extends Pick<OpenFile, 'size' | 'read'> {
  /** What messages and a model's file-name column call it. */
  readonly name: string;
  /** Present if the file can be read twice. It gives the same bytes from their start. */
  readonly reread?: () => AsyncIterable<Buffer>;
  /** For a format that infers its columns: those settled so far, by earlier files or a survey, which it must use. */
  readonly columns?: readonly SourceColumn[];
  /** Such a format is to read every record and give `columns` widened to fit them, with no batches. */
  readonly survey?: boolean;
  /** One of the file's `ranges`, whose rows alone are wanted. */
  readonly range?: object;
}

export interface Encoder {
  readonly wantsTypes: boolean;
  /** How a file holds a column, if not as any text of its type. It throws for one that the format cannot hold. */
  targetColumnOf?(column: SourceColumn): TargetColumn | undefined;
  /** Makes one file, and is called again for each file of a set. Calls `onRows` with the number of rows in each chunk. */
  encode(
    columns: readonly TargetColumn[],
    batches: AsyncIterable<Batch>,
    context: Context,
    onRows: (rows: number) => void,
  ): AsyncIterable<Buffer>;
  /** Present if the rows of one file can be encoded apart. */
  readonly piecewise?: Piecewise;
}

/** Encoded rows. It can be cloned to another thread. */
export interface Piece {
  readonly bytes: Buffer;
  readonly rows: number;
  /** What the format needs for the end of the file. */
  readonly entry?: unknown;
}

export interface Piecewise {
  piecesOf(
    columns: readonly TargetColumn[],
    batches: AsyncIterable<Batch>,
    context: Context,
  ): AsyncIterable<Piece>;
  /** Makes one file of the pieces of any number of calls. */
  join(
    columns: readonly TargetColumn[],
    pieces: AsyncIterable<Piece>,
    context: Context,
  ): AsyncIterable<Buffer>;
}

/** Both functions refuse bad options before any file is opened. */
export interface Format<In, Out> {
  decoder(options: In): Promise<Decoder>;
  encoder(options: Out): Promise<Encoder>;
}

/** A plug-in's format. */
export interface CustomFormat extends Format<object, object> {
  readonly extensions: readonly string[];
  /** The options that it takes beside those of any file. */
  readonly options: readonly string[];
}
