const BLOCK = 512;

export const TAR_END = Buffer.alloc(2 * BLOCK);

/** A file in a POSIX pax archive, whose extended header holds a name of any length. */
export function tarEntry(name: string, chunks: readonly Buffer[]): Buffer[] {
  const record = ` path=${name}\n`;
  // The length of a record counts its own digits.
  const bare = Buffer.byteLength(record);
  const length = bare + String(bare + String(bare).length).length;
  return [...member('x', [Buffer.from(`${length}${record}`)]), ...member('0', chunks)];
}

function member(type: 'x' | '0', chunks: readonly Buffer[]): Buffer[] {
  const size = chunks.reduce((sum, { length }) => sum + length, 0);
  const header = Buffer.alloc(BLOCK);
  const octal = (value: number, at: number, width: number): void =>
    void header.write(value.toString(8).padStart(width - 1, '0'), at);
  header.write('file', 0);
  octal(0o600, 100, 8);
  octal(0, 108, 8);
  octal(0, 116, 8);
  octal(size, 124, 12);
  octal(1, 136, 12);
  header.write(`        ${type}`, 148);
  header.write('ustar\u000000', 257);
  const checksum = header.reduce((sum, byte) => sum + byte, 0);
  header.write(`${checksum.toString(8).padStart(6, '0')}\0`, 148);
  return [header, ...chunks, Buffer.alloc(-size & (BLOCK - 1))];
}
