import type { Context } from '../../core/contracts/context.js';
import type { ListedFile, OpenFile } from '../../core/contracts/file-store.js';
import type { Rows } from '../../core/contracts/source.js';
import type { Division, SplitSize } from '../../core/contracts/split.js';
import type { Origin } from '../../core/fault.js';

/** One task's share of a source: some whole files of a set, or a single file, or a range of it. */
export interface FileSplit {
  readonly files?: readonly ListedFile[];
  readonly range?: object;
}

export function divideSet(files: readonly ListedFile[], sizeOf: SplitSize): FileSplit[] {
  const most = sizeOf(files.reduce((sum, { size }) => sum + size, 0));
  const groups: ListedFile[][] = [];
  let bytes = Infinity;
  for (const file of files) {
    if ((bytes += file.size) <= most) groups.at(-1)!.push(file);
    else {
      groups.push([file]);
      bytes = file.size;
    }
  }
  return groups.map((group) => ({ files: group }));
}

export function divideFile(
  { ranges, origin }: Pick<Rows, 'ranges'> & { origin: Origin },
  size: number,
  open: () => Promise<OpenFile>,
  sizeOf: SplitSize,
  context: Context,
): Division['splits'] {
  const most = sizeOf(size);
  if (size <= most) return [{}];
  if (ranges) return splitsOf((file) => ranges(most, file), open);
  context.warn(
    `${origin.name} is one split, as only Parquet and plain CSV that is not compressed can be cut`,
  );
  return [{}];
}

/** Opens the file again, because the source's own reader may have closed it by now. */
async function* splitsOf(
  rangesOf: (file: OpenFile) => AsyncIterable<object> | Iterable<object>,
  open: () => Promise<OpenFile>,
): AsyncGenerator<FileSplit> {
  const file = await open();
  try {
    for await (const range of rangesOf(file)) yield { range };
  } finally {
    await file.close();
  }
}
