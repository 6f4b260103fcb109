import { randomUUID } from 'node:crypto';
import type { ConnectionOptions, QueryOptions, ResultSetHeader } from 'mysql2';
import type { Context } from '../../../lib/core/contracts/context.js';
import type { ConnectOptions } from '../../../lib/core/contracts/database.js';
import {
  connectError,
  failedAs,
  isTransient,
  ServerError,
} from '../../../lib/core/contracts/server-error.js';
import { codeOf, WindlassError } from '../../../lib/core/errors.js';
import { abandon, endAbandoned } from '../../shared/abandoned.js';
import { secondsToClose, Watchdog } from '../../shared/watchdog.js';
import { conditionError, isUnavailable, serverError } from './errors.js';
import { RawConnection } from './raw-connection.js';
import { offsetText } from './time-zone.js';
import { type Rights, rightsIn } from './rights.js';
import { unverifiedKeyRefusal } from './settings.js';
import { cleanUp, terminate, isServerWorking, type SessionId } from './control-connection.js';

/** The most that the server allows on any platform. */
const LONG_WAIT_SECONDS = 2_147_483;

/** Overrides every server default that matters. The long timeouts let the server wait for a slow source or consumer. */
const SETTINGS = `SET NAMES utf8mb4, autocommit = 1, sql_notes = 1,
    sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION', completion_type = 'NO_CHAIN',
    sql_select_limit = 18446744073709551615, sql_safe_updates = 0, foreign_key_checks = 1, unique_checks = 1,
    lc_messages = 'en_US', wait_timeout = ${LONG_WAIT_SECONDS}, net_write_timeout = ${LONG_WAIT_SECONDS},
    net_read_timeout = ${LONG_WAIT_SECONDS}, sql_big_selects = 1, group_concat_max_len = 1073741824
    /*!50708 , max_execution_time = 0 */
    /*M!100301 , max_statement_time = 0, idle_transaction_timeout = 0, idle_readonly_transaction_timeout = 0,
      idle_write_transaction_timeout = 0 */`;

/** What a packet holds beside a statement or rows. */
const PACKET_OVERHEAD = 64;

const HIDDEN_WARNING =
  'the server gave a warning, so a value may have changed, and max_error_count = 0 hides its text';

export interface Server {
  readonly isMariaDb: boolean;
  readonly takesLocalData: boolean;
  readonly maxPacketBytes: number;
  readonly maxStatementBytes: number;
}

/** One connection. It classifies the server's errors, and closes when the transfer fails. */
export class Session {
  readonly raw: RawConnection;
  label: string;
  /** The session's zone, in seconds east of UTC. */
  readonly offset: number;
  readonly warn: Context['warn'];
  server!: Server;
  /** What to run if the session closes before its commit. */
  undo: string | undefined;
  private readonly address: string;
  private readonly closeSeconds: number;
  private readonly signal: AbortSignal;
  private readonly watchdog: Watchdog;
  /** The named lock by which a second connection finds this one. */
  private readonly lock = `windlass_${randomUUID()}`;
  /** Known once the session is set up. */
  private id: SessionId | undefined;
  private knownRights: Promise<Rights> | undefined;
  private closing: Promise<void> | undefined;

  /** Tries the next configuration if the server has no TLS. */
  static async open(
    [config, ...others]: ConnectionOptions[],
    options: ConnectOptions,
    context: Context,
  ): Promise<Session> {
    context.signal.throwIfAborted();
    const session = new Session(config!, options, context);
    try {
      // The library's own time limit ends with the server's first byte.
      await session.watchdog.during(session.raw.connect());
      await session.setUp();
    } catch (error) {
      await session.close();
      if (others.length > 0 && codeOf(error) === 'HANDSHAKE_NO_SSL_SUPPORT')
        return Session.open(others, options, context);
      if (codeOf(error) === 'PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED') throw unverifiedKeyRefusal();
      throw error instanceof WindlassError ? error : connectError(options.label, error, isUnavailable(error));
    }
    session.raw.connection.on('error', (error) => {
      if (!session.closing) context.fail(serverError(session.label, error));
    });
    return session;
  }

  private constructor(
    private readonly config: ConnectionOptions,
    { label, timeout, zone }: ConnectOptions,
    context: Context,
  ) {
    const { signal } = context;
    const raw = new RawConnection(config);
    this.raw = raw;
    this.address = `${config.user}@${config.socketPath ?? config.host}:${config.port}`;
    this.closeSeconds = secondsToClose(timeout);
    this.label = label;
    this.offset = zone?.offsetAt(Date.now() / 1000) ?? 0;
    this.warn = (message) => context.warn(message);
    this.signal = signal;
    this.watchdog = new Watchdog({
      timeout,
      socket: () => raw.socket,
      isServerWorking: async (seconds) => this.id !== undefined && isServerWorking(config, this.id, seconds),
      onSilence: (reason) => {
        // The library would overwrite the code of an error that it saw.
        raw.waiter.fail(new ServerError('lost', this.label, reason));
        raw.socket.destroy();
      },
    });
    signal.addEventListener('abort', this.onAbort);
  }

  query<Result = ResultSetHeader>(query: string | QueryOptions): Promise<Result> {
    return this.await(this.raw.query(typeof query === 'string' ? { sql: query } : query));
  }

  rows<Row extends unknown[]>(sql: string, values?: unknown[]): Promise<Row[]> {
    return this.query({ sql, values, rowsAsArray: true });
  }

  /** Returns undefined if the account lacks a right that the query needs. */
  rowsIfAllowed<Row extends unknown[]>(sql: string): Promise<Row[] | undefined> {
    return this.rows<Row>(sql).catch((error: unknown) =>
      failedAs('denied', error) ? undefined : Promise.reject(error),
    );
  }

  /**
   * Returns undefined if the server refuses the statement. A deadlock or lost connection is thrown, as it ends the
   * transaction.
   */
  tryQuery(sql: string): Promise<ResultSetHeader | undefined> {
    return this.query(sql).catch((error: unknown) =>
      isTransient(error) ? Promise.reject(error) : undefined,
    );
  }

  rights(): Promise<Rights> {
    return (this.knownRights ??= this.rowsIfAllowed<[string]>('SHOW GRANTS').then((rows = []) =>
      rightsIn(rows.flat()),
    ));
  }

  /** Runs a statement that moves users' values. The server merely warns of many that it changes or drops. */
  async runExactly(query: string | QueryOptions): Promise<number> {
    const { affectedRows, warningStatus } = await this.query(query);
    if (warningStatus === 0) return affectedRows;
    const [[, errno, message] = ['', 0, HIDDEN_WARNING]] =
      await this.rows<[string, number, string]>('SHOW WARNINGS LIMIT 1');
    throw conditionError(this.label, errno, message);
  }

  async reset(): Promise<boolean> {
    // Looking a table up may have chosen a database, which the next transfer must not inherit.
    if (!this.config.database) return false;
    await this.query('ROLLBACK');
    return true;
  }

  resume(label: string): boolean {
    this.label = label;
    return !this.closing && this.raw.socket.writable;
  }

  /** Awaits the server's answer under the watchdog, and classifies any error. */
  async await<Result>(answer: Promise<Result>): Promise<Result> {
    try {
      return await this.watchdog.during(answer);
    } catch (error) {
      throw serverError(this.label, error);
    }
  }

  /** The server rolls back when the session ends. If that is not confirmed, a second connection kills the session. */
  close(): Promise<void> {
    return (this.closing ??= (async () => {
      const { raw, watchdog, undo, lock, closeSeconds } = this;
      const isGraceful = !this.signal.aborted && !watchdog.isWaiting;
      this.signal.removeEventListener('abort', this.onAbort);
      watchdog.stop();
      const isGone = await raw.close(isGraceful ? closeSeconds : 0);
      if (this.id === undefined || (isGone && undo === undefined)) return;
      if (!(await cleanUp(this.config, lock, undo, closeSeconds))) abandon(this.address, lock);
    })());
  }

  private async setUp(): Promise<void> {
    await this.query(`${SETTINGS}, time_zone = '${offsetText(this.offset)}'`);
    const [facts] = await this.rows<[string, number, number, number, number]>(
      'SELECT version(), @@local_infile, @@max_allowed_packet, @@max_error_count, connection_id()',
    );
    const [version, localInfile, maxPacketBytes, keptWarnings, id] = facts!;
    // MySQL lets only an administrator set this. Without it a warning is still counted, and still fails a load.
    if (keptWarnings === 0) await this.tryQuery('SET max_error_count = 64');
    this.server = {
      isMariaDb: version.includes('MariaDB'),
      takesLocalData: localInfile === 1,
      maxPacketBytes,
      maxStatementBytes: maxPacketBytes - PACKET_OVERHEAD,
    };
    // Some clusters have no named locks. Their sessions can be watched, but not killed.
    const isLocked = await this.tryQuery(`DO get_lock('${this.lock}', 0)`);
    this.id = isLocked ? { lock: this.lock } : { number: id };
    await endAbandoned(this.address, (lock) => terminate((sql) => this.rows(sql), lock));
  }

  private readonly onAbort = (): void => void this.close();
}
