import type { ConnectionConfiguration } from 'tedious';
import type { Context } from '../../../lib/core/contracts/context.js';
import type { ConnectOptions } from '../../../lib/core/contracts/database.js';
import { connectError, failedAs, ServerError } from '../../../lib/core/contracts/server-error.js';
import { optionalPeer } from '../../shared/optional-peer.js';
import { Watchdog } from '../../shared/watchdog.js';
import { LONG_TEXT } from './wire-types.js';
import { isUnavailable, serverError } from './errors.js';
import { type Answer, type Library, RawConnection, type Statement } from './raw-connection.js';

/** One connection. It classifies the server's errors, and closes when the transfer fails. */
export class Session {
  readonly raw: RawConnection;
  readonly label: string;
  private readonly signal: AbortSignal;
  private readonly watchdog: Watchdog;
  private id: number | undefined;
  private isClosed = false;

  static async open(
    config: ConnectionConfiguration,
    options: ConnectOptions,
    context: Context,
  ): Promise<Session> {
    const library = await optionalPeer(import('tedious'), 'tedious', options.label);
    context.signal.throwIfAborted();
    const session = new Session(library, config, options, context);
    try {
      await session.raw.connect();
      // The library has set the ANSI options, under which the server refuses what it would truncate.
      session.id = Number((await session.run({ sql: 'SET NOCOUNT OFF; SELECT @@SPID' })).rows[0]![0]);
    } catch (error) {
      session.close();
      throw error instanceof ServerError
        ? error
        : connectError(options.label, error, isUnavailable(error, config.server));
    }
    session.raw.connection.on('error', (error) => {
      if (!session.isClosed) context.fail(serverError(options.label, error));
    });
    return session;
  }

  private constructor(
    library: Library,
    config: ConnectionConfiguration,
    { label, timeout }: ConnectOptions,
    { signal }: Context,
  ) {
    const raw = new RawConnection(library, config);
    this.raw = raw;
    this.label = label;
    this.signal = signal;
    this.watchdog = new Watchdog({
      timeout,
      socket: () => raw.socket,
      isServerWorking: async (seconds) =>
        this.id !== undefined && isServerWorking(new RawConnection(library, config), this.id, seconds),
      onSilence: (reason) => {
        raw.waiter.fail(new ServerError('lost', label, reason));
        this.close();
      },
    });
    signal.addEventListener('abort', this.close);
  }

  run(statement: Statement): Promise<Answer> {
    return this.await(this.raw.run(statement));
  }

  async rows<Row extends unknown[]>(sql: string, ...texts: (string | null)[]): Promise<Row[]> {
    const { rows } = await this.run({ sql, parameters: texts.map((text) => [LONG_TEXT, text]) });
    return rows as Row[];
  }

  /** Runs a statement that moves users' values, and gives its last row, as triggers may return rows before that. */
  async change<Row extends unknown[]>({ sql, parameters = [] }: Statement): Promise<Row> {
    try {
      return (await this.run({ sql, parameters })).rows.at(-1) as Row;
    } catch (error) {
      if (!failedAs('data', error) || (await this.run({ sql: 'SELECT @@TRANCOUNT' })).rows[0]![0])
        throw error;
      // A failed conversion, or any error in a trigger, leaves no savepoint to go on from.
      const reason = `${error.reason} The server rolled back the whole load, so the row cannot be found or set aside`;
      throw new ServerError('other', this.label, reason, { cause: error });
    }
  }

  /** Awaits the server's answer under the watchdog, and classifies any error. */
  async await<Result>(answer: Promise<Result>): Promise<Result> {
    try {
      return await this.watchdog.during(answer);
    } catch (error) {
      throw serverError(this.label, error);
    }
  }

  readonly close = (): void => {
    this.isClosed = true;
    this.signal.removeEventListener('abort', this.close);
    this.watchdog.stop();
    this.raw.close();
  };
}

/**
 * Asks over a new connection whether a session's statement is running. If the user may not see other sessions, a server
 * that answers is assumed to be running it.
 */
async function isServerWorking(raw: RawConnection, id: number, seconds: number): Promise<boolean> {
  const timer = setTimeout(() => raw.close(), 1000 * seconds);
  const sql = `
    SELECT 1 WHERE coalesce(HAS_PERMS_BY_NAME(NULL, NULL, 'VIEW SERVER STATE'), 0) = 0 OR EXISTS (
      SELECT 1 FROM sys.dm_exec_requests WHERE session_id = ${id} AND coalesce(wait_type, '') <> 'ASYNC_NETWORK_IO')`;
  try {
    await raw.connect();
    return (await raw.run({ sql })).rows.length > 0;
  } catch {
    return false;
  } finally {
    clearTimeout(timer);
    raw.close();
  }
}
