import { posix } from 'node:path';
import type { Context } from '../../core/contracts/context.js';
import type { OpenFile } from '../../core/contracts/file-store.js';
import { codeOf } from '../../core/errors.js';
import type { FileSourceOptions } from '../../core/options/definitions.js';
import type { Model } from '../../core/types.js';
import { BUILT_IN } from '../../formats/built-in.js';
import { type Encoding, encodingOf } from '../../formats/choose-format.js';
import type { FileEndpoint } from './file-endpoint.js';
import { FileReader, type SourceFile } from './file-reader.js';
import type { FoundSet } from './find-files.js';
import { type Partitioning, partitioningOf, withoutNames } from './partitions.js';

/** The columns that a source takes from its folders. It can be cloned to another thread. */
export interface FolderColumns extends Partitioning {
  /** The partition columns that the decoder would otherwise look for in the files, and not find. */
  readonly notInFiles: readonly { readonly name: string }[];
}

/** Returns the partition columns that the source uses, or undefined if it uses none. */
export async function folderColumnsOf(
  endpoint: FileEndpoint,
  set: FoundSet | undefined,
  files: readonly (SourceFile & Encoding)[],
  options: FileSourceOptions,
  model: Model | undefined,
  context: Context,
): Promise<FolderColumns | undefined> {
  const base = set ? set.base : posix.dirname(endpoint.path);
  if (base === undefined || options.hivePartitioning === false) return undefined;
  const paths = files.map(({ path }) => path);
  const { start, columns: all } = partitioningOf(base, paths, options.guess !== false);
  const wanted = [...(options.columns ?? []).map((name) => ({ name })), ...(model?.columns ?? [])];
  const named = all.filter(({ name }) => withoutNames([name], wanted).length === 0);
  const takesAll = !model && (options.hivePartitioning ?? (set !== undefined || endpoint.feedsTable));
  const columns = takesAll ? all : named;
  if (columns.length === 0) return undefined;
  if (named.length === 0 || !BUILT_IN.get(files[0]!.name)?.findsColumnsByName)
    return { start, columns, notInFiles: [] };
  const own = await ownColumns(endpoint, files, options, context);
  return { start, columns, notInFiles: named.filter(({ name }) => withoutNames([name], own).length > 0) };
}

/** The options and the model without the columns that only folders have. */
export function forDecoder<Options extends FileSourceOptions>(
  folders: FolderColumns | undefined,
  options: Options,
  model: Model | undefined,
): { options: Options; model: Model | undefined } {
  const absent = folders?.notInFiles ?? [];
  if (absent.length === 0) return { options, model };
  const chosen = withoutNames(options.columns ?? [], absent);
  return {
    options: { ...options, columns: chosen.length > 0 ? chosen : undefined },
    model: model && {
      ...model,
      columns: model.columns.filter(({ name }) => withoutNames([name], absent).length > 0),
    },
  };
}

/** The columns of the first file that has any. A file that cannot be read whole is taken to have none. */
async function ownColumns(
  endpoint: FileEndpoint,
  files: readonly SourceFile[],
  { columns: _columns, ...options }: FileSourceOptions,
  context: Context,
): Promise<readonly { name: string }[]> {
  async function* opened(): AsyncGenerator<OpenFile> {
    for (const file of files) yield await file.reopen();
  }

  const decode = await encodingOf({ ...endpoint, path: files[0]!.path }, options, undefined).format.decoder(
    options,
  );
  const reader = new FileReader(files, opened(), decode, context);
  try {
    for (let rows; (rows = await reader.next({}));) if (rows.columns.length > 0) return rows.columns;
    return [];
  } catch (error) {
    if (['COLUMN_MISMATCH', 'USAGE', 'BAD_RECORD'].includes(codeOf(error) ?? '')) return [];
    throw error;
  } finally {
    await reader.close();
  }
}
