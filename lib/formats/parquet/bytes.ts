import { viewOf } from '../../core/words.js';

/** The same memory as a Buffer and as a DataView. */
export interface Bytes {
  readonly bytes: Buffer;
  readonly view: DataView;
}

export function bytesOf(bytes: Buffer): Bytes {
  return { bytes, view: viewOf(bytes) };
}
