import * as v from 'valibot';
import type { Client, Query } from './client.js';
import { isMissing, RequestError } from './errors.js';
import { absolute, mayBeMisread } from './names.js';

const STATUS = v.object({
  pathSuffix: v.optional(v.string(), ''),
  type: v.string(),
  length: v.number(),
  modificationTime: v.number(),
  permission: v.string(),
  fileId: v.optional(v.number()),
});

const json = <Schema extends v.GenericSchema>(
  schema: Schema,
): v.GenericSchema<string, v.InferOutput<Schema>> => v.pipe(v.string(), v.parseJson(), schema);

const ONE_STATUS = json(v.object({ FileStatus: STATUS }));
const LISTING = json(v.object({ FileStatuses: v.object({ FileStatus: v.array(STATUS) }) }));
const BEING_WRITTEN = json(v.object({ LocatedBlocks: v.object({ isUnderConstruction: v.literal(true) }) }));
const OUTCOME = json(v.object({ boolean: v.boolean() }));

/** No such file is expected. The refusal names the path as the NameNode understood it. */
const PROBE = '/.windlass-probe-%41+';
const MISREAD_PROBE = /\.windlass-probe-(?:A|%41 )/;

export type Status = v.InferOutput<typeof STATUS>;

export function isFolder(status: Status | undefined): boolean {
  return status?.type === 'DIRECTORY';
}

/** A rename changes none of these. */
export function versionOf(status: Status | undefined): string {
  return status ? [status.fileId, status.modificationTime, status.length].join('-') : '';
}

/** The NameNode's operations on paths. */
export class Namespace {
  private decodesPathsOnce = false;

  constructor(readonly client: Client) {}

  async status(path: string, signal: AbortSignal): Promise<Status | undefined> {
    const answer = await this.call(path, { op: 'GETFILESTATUS' }, signal).catch(unlessMissing);
    return answer === undefined ? undefined : parse(ONE_STATUS, answer).FileStatus;
  }

  /** A file, which lists itself without a name, has none. */
  async children(folder: string, signal: AbortSignal): Promise<Status[]> {
    const answer = await this.call(folder, { op: 'LISTSTATUS' }, signal).catch(unlessMissing);
    if (answer === undefined) return [];
    return parse(LISTING, answer).FileStatuses.FileStatus.filter(({ pathSuffix }) => pathSuffix !== '');
  }

  /** Only a plain refusal counts, as not every gateway can be asked. */
  async checkWritable(folder: string, signal: AbortSignal): Promise<void> {
    await this.call(folder, { op: 'CHECKACCESS', fsaction: '-wx' }, signal).catch((error: unknown) => {
      if (!(error instanceof RequestError) || error.exception === 'AccessControlException') throw error;
    });
  }

  /** Whether a program has the file open for writing. A gateway that cannot tell says no. */
  async isBeingWritten(path: string, signal: AbortSignal): Promise<boolean> {
    const query = { op: 'GET_BLOCK_LOCATIONS', offset: 0, length: 1 } as const;
    const answer = await this.call(path, query, signal).catch((error: unknown) =>
      error instanceof RequestError && error.kind !== 'declined' ? '' : Promise.reject(error),
    );
    return v.safeParse(BEING_WRITTEN, answer).success;
  }

  async makeFolder(folder: string, signal: AbortSignal, permission?: string): Promise<void> {
    const query: Query = { op: 'MKDIRS', ...(permission !== undefined && { permission }) };
    if (!parse(OUTCOME, await this.call(folder, query, signal)).boolean)
      throw new RequestError('IO', 'the server did not make the folder');
  }

  /** Replaces a file in one step, or answers false and changes nothing. A `lost` failure leaves the outcome open. */
  async rename(from: string, to: string, signal: AbortSignal): Promise<boolean> {
    this.client.checkPath(to);
    const query = { op: 'RENAME', destination: absolute(to), renameoptions: 'OVERWRITE' } as const;
    const answer = await this.call(from, query, signal);
    if (answer.trim() === '') return true;
    const outcome = v.safeParse(OUTCOME, answer);
    if (!outcome.success) throw new RequestError('lost', 'the answer to the rename is not that of WebHDFS');
    return outcome.output.boolean;
  }

  /** Whether there was something to remove. */
  async remove(path: string, signal: AbortSignal): Promise<boolean> {
    const answer = await this.call(path, { op: 'DELETE', recursive: true }, signal).catch(unlessMissing);
    return answer !== undefined && parse(OUTCOME, answer).boolean;
  }

  /** A path to the same file or folder that no DataNode can misread: the path itself, or else one by inode number. */
  async safePath(path: string, status: Status | undefined, signal: AbortSignal): Promise<string> {
    if (!mayBeMisread(path)) return path;
    if (status?.fileId) {
      const byNumber = `/.reserved/.inodes/${status.fileId}`;
      const found = await this.status(byNumber, signal);
      // A folder's time changes with every file that is put in it.
      if (isFolder(status) ? isFolder(found) : versionOf(found) === versionOf(status)) return byNumber;
    }
    throw new RequestError(
      'IO',
      'DataNodes may misread this path, and the server cannot find it by inode number; use hdfs://',
    );
  }

  private async call(path: string, query: Query, signal: AbortSignal): Promise<string> {
    if (!this.decodesPathsOnce && /[%+]/.test(path)) await this.checkPathDecoding(signal);
    return this.client.call(path, query, signal);
  }

  /** Some NameNodes decode a path twice, and would act on another file. */
  private async checkPathDecoding(signal: AbortSignal): Promise<void> {
    await this.client.call(PROBE, { op: 'GETFILESTATUS' }, signal).catch((error: unknown) => {
      if (!(error instanceof RequestError) || error.exception === undefined) throw error;
      if (MISREAD_PROBE.test(error.message))
        throw new RequestError('IO', 'this NameNode misreads % and + in a path; use hdfs://');
    });
    this.decodesPathsOnce = true;
  }
}

function unlessMissing(error: unknown): undefined {
  if (!isMissing(error)) throw error;
}

function parse<Value>(schema: v.GenericSchema<string, Value>, answer: string): Value {
  const result = v.safeParse(schema, answer);
  if (result.success) return result.output;
  throw new RequestError(
    'CONNECTION',
    "the answer is not that of WebHDFS; is this the NameNode's HTTP port?",
  );
}
