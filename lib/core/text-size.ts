/** Text is measured only in a source with more columns than this, which a database may have to give short ones. */
export const WIDE_COLUMNS = 150;

/** What the cells of a column have needed so far. */
export interface TextSize {
  seenLength: number;
  seenAscii: boolean;
}

/** Takes a cell in UTF-8. */
export function widenText(size: TextSize, bytes: Buffer, start: number, end: number): void {
  let characters = 0;
  for (let index = start; index < end; index++) if ((bytes[index]! & 0xc0) !== 0x80) characters++;
  size.seenLength = Math.max(size.seenLength, characters);
  size.seenAscii &&= characters === end - start;
}
