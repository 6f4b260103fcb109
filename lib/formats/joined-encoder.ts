import type { Encoder, Piece, Piecewise } from '../core/contracts/format.js';

/** Implements `encode` by joining the pieces of one `piecesOf` call. */
export function joinedEncoder(piecewise: Piecewise): Pick<Encoder, 'encode' | 'piecewise'> {
  return {
    piecewise,
    encode: (columns, batches, context, onRows) =>
      piecewise.join(columns, counted(piecewise.piecesOf(columns, batches, context), onRows), context),
  };
}

export async function* counted(
  pieces: AsyncIterable<Piece>,
  onRows: (rows: number) => void,
): AsyncGenerator<Piece> {
  for await (const piece of pieces) {
    onRows(piece.rows);
    yield piece;
  }
}
