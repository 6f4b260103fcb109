import type OracleDb from 'oracledb';
import type { Context } from '../../../lib/core/contracts/context.js';
import type { ConnectOptions } from '../../../lib/core/contracts/database.js';
import { connectError, failedAs, ServerError } from '../../../lib/core/contracts/server-error.js';
import { WindlassError } from '../../../lib/core/errors.js';
import { secondsToClose, Watchdog } from '../../shared/watchdog.js';
import { isUnavailable, serverError } from './errors.js';
import { isServerWorking, type Library, type RawConnection, openRawConnection } from './raw-connection.js';
import { dropsOfLeftovers, WORK_TABLES } from './work-tables.js';

/** Numbers and times are sent as text, which the server reads by these. Nothing is left to its defaults. */
const SETTINGS = `ALTER SESSION SET NLS_CALENDAR = 'GREGORIAN' NLS_NUMERIC_CHARACTERS = '.,'
  NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS' NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF'
  NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF TZH:TZM' NLS_SORT = 'BINARY' NLS_COMP = 'BINARY'
  NLS_LENGTH_SEMANTICS = 'BYTE' NLS_NCHAR_CONV_EXCP = 'TRUE'`;

const FACTS = `
  SELECT value, sys_context('USERENV', 'CURRENT_SCHEMA'), sys_context('USERENV', 'SESSIONID')
  FROM nls_database_parameters WHERE parameter = 'NLS_CHARACTERSET'`;

/** The types that are fetched as text. The library spells a NUMBER from its decimal digits. */
const AS_TEXT = ['NUMBER', 'CLOB', 'NCLOB'];

type Binds = Record<string, string | null>;

/** One connection. It classifies the server's errors, and closes when the transfer fails. */
export class Session {
  readonly label: string;
  /** What every statement is run with, whatever defaults the program has given the library. */
  readonly options: OracleDb.ExecuteOptions;
  charset!: string;
  schema!: string;
  private readonly watchdog: Watchdog;
  private readonly closeSeconds: number;
  /** The statements that remove its work tables. */
  private readonly drops: string[] = [];
  private id = '';
  private silence: ServerError | undefined;
  private closing: Promise<void> | undefined;

  static async open(
    library: Library,
    attributes: OracleDb.ConnectionAttributes,
    options: ConnectOptions,
    context: Context,
  ): Promise<Session> {
    const { label, timeout } = options;
    const limit = timeout > 0 ? [AbortSignal.timeout(Math.ceil(1000 * timeout))] : [];
    const signal = AbortSignal.any([context.signal, ...limit]);
    const raw = await openRawConnection(library, attributes, signal).catch((error: unknown) => {
      context.signal.throwIfAborted();
      if (error instanceof WindlassError) throw error;
      throw limit[0]?.aborted
        ? connectError(label, `no answer in ${timeout} s; the timeout option sets this limit`, true)
        : connectError(label, error, isUnavailable(error));
    });
    const session = new Session(library, attributes, raw, options, context);
    try {
      context.signal.throwIfAborted();
      await session.setUp(options);
    } catch (error) {
      await session.close();
      throw error;
    }
    return session;
  }

  private constructor(
    readonly library: Library,
    attributes: OracleDb.ConnectionAttributes,
    private readonly raw: RawConnection,
    { label, timeout }: ConnectOptions,
    readonly context: Context,
  ) {
    this.label = label;
    this.closeSeconds = secondsToClose(timeout);
    this.options = {
      autoCommit: false,
      outFormat: library.OUT_FORMAT_ARRAY,
      maxRows: 0,
      fetchTypeHandler: ({ dbTypeName = '' }) => {
        const type = AS_TEXT.includes(dbTypeName)
          ? library.STRING
          : dbTypeName === 'BLOB'
            ? library.BUFFER
            : undefined;
        return { type } as OracleDb.FetchTypeResponse;
      },
    };
    this.watchdog = new Watchdog({
      timeout,
      socket: () => raw.socket,
      isServerWorking: async (seconds) =>
        this.id !== '' && isServerWorking(library, attributes, this.id, seconds),
      onSilence: (reason) => {
        this.silence = new ServerError('lost', label, reason);
        raw.socket.destroy();
      },
    });
    context.signal.addEventListener('abort', this.onAbort);
  }

  /** Fails once `close` has begun, since its DROP statements would commit anything that ran after its rollback. */
  async call<Result>(work: (connection: OracleDb.Connection) => Promise<Result>): Promise<Result> {
    if (this.closing) throw new ServerError('lost', this.label, 'the connection was closed');
    try {
      return await this.watchdog.during(work(this.raw.connection));
    } catch (error) {
      throw this.silence ?? serverError(this.label, error);
    }
  }

  run<Row>(sql: string, binds: Binds = {}, more?: OracleDb.ExecuteOptions): Promise<OracleDb.Result<Row>> {
    return this.call((connection) => connection.execute<Row>(sql, binds, { ...this.options, ...more }));
  }

  async rows<Row extends unknown[]>(sql: string, binds?: Binds): Promise<Row[]> {
    return (await this.run<Row>(sql, binds)).rows!;
  }

  /**
   * Call before creating a work table, outside any transaction. The first call also drops the work tables of killed
   * runs.
   */
  async dropAtClose(statement: string): Promise<void> {
    if (this.drops.push(statement) > 1) return;
    for (const drop of dropsOfLeftovers(await this.rows(WORK_TABLES))) {
      await this.run(drop).catch((error: unknown) => {
        // It may be another user's, or still in use.
        if (failedAs('lost', error)) throw error;
      });
    }
  }

  /** The server also rolls back if the connection is cut. */
  close(): Promise<void> {
    return (this.closing ??= (async () => {
      const { watchdog, raw, context } = this;
      context.signal.removeEventListener('abort', this.onAbort);
      const isInterrupted = context.signal.aborted || watchdog.isWaiting;
      const timer = isInterrupted
        ? setTimeout(() => raw.socket.destroy(), 1000 * this.closeSeconds)
        : undefined;
      await watchdog.during(this.rollBackAndClose(watchdog.isWaiting)).catch(() => {});
      clearTimeout(timer);
      watchdog.stop();
      raw.socket.destroy();
    })());
  }

  private async rollBackAndClose(interrupts: boolean): Promise<void> {
    const { connection } = this.raw;
    if (interrupts) await connection.break();
    await connection.rollback();
    // A table that was renamed, or never made, is not there.
    for (const drop of this.drops) await connection.execute(drop).catch(() => {});
    await connection.close();
  }

  private async setUp({ zone, purpose }: ConnectOptions): Promise<void> {
    const offset = zone?.offsetAt(Date.now() / 1000) ?? 0;
    const hoursAndMinutes = new Date(1000 * Math.abs(offset)).toISOString().slice(11, 16);
    await this.run(SETTINGS);
    // Some services turn it on, and a transaction may not use a table again once it has changed it in parallel.
    if (purpose === 'write') await this.run('ALTER SESSION DISABLE PARALLEL DML');
    await this.run(`ALTER SESSION SET TIME_ZONE = '${offset < 0 ? '-' : '+'}${hoursAndMinutes}'`);
    [this.charset, this.schema, this.id] = (await this.rows<[string, string, string]>(FACTS))[0]!;
  }

  private readonly onAbort = (): void => void this.close();
}
