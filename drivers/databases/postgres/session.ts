import type { EventEmitter } from 'node:events';
import type { Client, QueryConfig, QueryResult, QueryResultRow } from 'pg';
import type { Context } from '../../../lib/core/contracts/context.js';
import type { ConnectOptions } from '../../../lib/core/contracts/database.js';
import { connectError, failedAs, ServerError } from '../../../lib/core/contracts/server-error.js';
import { codeOf, WindlassError } from '../../../lib/core/errors.js';
import { abandon, endAbandoned } from '../../shared/abandoned.js';
import { Waiter } from '../../shared/waiter.js';
import { secondsToClose, Watchdog, type CountedSocket } from '../../shared/watchdog.js';
import { type ClientSettings, newClient } from './client.js';
import { isUnavailable, refusesTls, serverError } from './errors.js';
import {
  type Backend,
  cancel,
  terminate,
  terminateSql,
  type ClientWithKey,
  IDENTIFY,
  isServerWorking,
  lastResultRow,
} from './control-connection.js';
import { beginSql } from './transaction.js';

/** One connection. It classifies the server's errors, and closes when the transfer fails. */
export class Session {
  readonly client: Client;
  label: string;
  /** The database's, known once a transaction has begun. */
  encoding: string | undefined;
  private readonly address: string;
  private readonly closeSeconds: number;
  private readonly signal: AbortSignal;
  private readonly watchdog: Watchdog;
  /** The condition on pg_stat_activity that finds this session's backend. */
  private identity: string | undefined;
  /** Known once a transaction has begun. */
  private isPooled: boolean | undefined;
  /** False once a pooler may have given the backend to another client. */
  private ownsBackend = false;
  private isOpen = false;
  private waiter: Waiter | undefined;
  private closing: Promise<void> | undefined;

  /** Tries each configuration in turn, for as long as TLS, or the lack of it, is what the server refuses. */
  static async open(
    [config, ...others]: ClientSettings[],
    options: ConnectOptions,
    context: Context,
  ): Promise<Session> {
    const { label } = options;
    context.signal.throwIfAborted();
    const session = new Session(config!, options, context);
    try {
      await session.connect();
    } catch (error) {
      await session.close();
      if (others.length > 0 && codeOf(error) === 'UNSAFE') {
        // The password was withheld, which is the cause to report if the server has no TLS either.
        return Session.open(others, options, context).catch((next: unknown) =>
          Promise.reject(refusesTls(next) ? error : next),
        );
      }
      if (others.length > 0 && (refusesTls(error) || codeOf(error) === '28000'))
        return Session.open(others, options, context);
      throw error instanceof WindlassError ? error : connectError(label, error, isUnavailable(error));
    }
    session.client.on('error', (error) => {
      if (!session.closing) context.fail(serverError(session.label, error));
    });
    await session
      .terminateAbandoned()
      .catch((error: unknown) => session.close().then(() => Promise.reject(error)));
    return session;
  }

  private constructor(
    private readonly config: ClientSettings,
    private readonly options: ConnectOptions,
    { signal }: Context,
  ) {
    const { label, timeout } = options;
    this.client = newClient(config);
    const socket = (): CountedSocket => this.client.connection.stream as CountedSocket;
    this.watchdog = new Watchdog({
      timeout,
      socket,
      isServerWorking: (seconds) =>
        isServerWorking(config, { identity: this.identity, mayBePooled: this.isPooled ?? true }, seconds),
      onSilence: (reason) => socket().destroy(new ServerError('lost', this.label, reason)),
    });
    this.label = label;
    this.address = `${config.user}@${config.host}:${config.port}`;
    this.closeSeconds = secondsToClose(timeout);
    this.signal = signal;
    signal.addEventListener('abort', this.onAbort);
  }

  get isInTransaction(): boolean {
    return this.isOpen;
  }

  /** Opens a transaction with the driver's settings, unless one is open. */
  async begin(): Promise<void> {
    if (this.isOpen) return;
    const { processID } = this.client as ClientWithKey;
    const opening = beginSql(this.options, { ...this.config, processID });
    const backend = lastResultRow(await this.query(`${opening}; ${IDENTIFY}`)) as Backend;
    this.isOpen = true;
    this.encoding = backend.encoding;
    // A pooler makes up the process id that it tells its clients.
    this.isPooled = backend.pid !== processID;
    this.identity = this.isPooled ? backend.transaction : backend.process;
    this.ownsBackend = true;
  }

  /** Ends the transaction, and tells whether it committed. COMMIT in a failed transaction rolls back, with no error. */
  async end(statement: 'COMMIT' | 'END' | 'ROLLBACK' | 'COMMIT AND CHAIN'): Promise<boolean> {
    this.isOpen = false;
    this.ownsBackend = !this.isPooled;
    return (await this.query(statement)).command === 'COMMIT';
  }

  /**
   * Commits the last transaction of the connection. Users' SQL and triggers may have left settings, temporary tables
   * or locks in the session. A pooler does not reuse a session whose client leaves inside a transaction.
   */
  commit(): Promise<boolean> {
    return this.end(this.isPooled ? 'COMMIT AND CHAIN' : 'COMMIT');
  }

  async reset(): Promise<boolean> {
    if (this.isOpen) await this.end('ROLLBACK');
    return true;
  }

  resume(label: string): boolean {
    this.label = label;
    return !this.closing && this.client.connection.stream.writable;
  }

  /** Runs `work` in the open transaction, or else in one of its own. */
  async inTransaction<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.isOpen) return work();
    await this.begin();
    const result = await work().catch(async (error: unknown) => {
      if (!failedAs('lost', error)) await this.end('ROLLBACK');
      throw error;
    });
    await this.end('END');
    return result;
  }

  query<Row extends QueryResultRow>(
    text: string | QueryConfig,
    values?: unknown[],
  ): Promise<QueryResult<Row>> {
    return this.await(this.client.query<Row>(text, values), typeof text === 'string' ? text : text.text);
  }

  /**
   * For a catalog query that a job repeats for each table, and that takes longer to plan than to run. It is prepared
   * under `name`, unless a pooler may give the next transaction another backend.
   */
  queryPrepared<Row extends QueryResultRow>(
    name: string,
    text: string,
    values: unknown[],
  ): Promise<QueryResult<Row>> {
    return this.query<Row>({ name: this.isPooled === false ? `windlass_${name}` : undefined, text }, values);
  }

  /** For a statement that runs as a stream. It fails with the stream, or when the session closes. */
  waiterOn(statement: EventEmitter): Waiter {
    this.waiter = new Waiter();
    statement.on('error', this.waiter.fail);
    return this.waiter;
  }

  /** Awaits the server's answer under the watchdog, and classifies any error. */
  async await<Result>(answer: Promise<Result>, statement?: string): Promise<Result> {
    try {
      return await this.watchdog.during(answer);
    } catch (error) {
      throw serverError(this.label, error, statement);
    }
  }

  /**
   * The server rolls back when the backend exits. If that is not confirmed, a second connection terminates the backend.
   */
  close(): Promise<void> {
    return (this.closing ??= (async () => {
      const { client, watchdog, closeSeconds } = this;
      const { isWaiting } = watchdog;
      const { stream } = client.connection;
      this.signal.removeEventListener('abort', this.onAbort);
      watchdog.stop();
      this.waiter?.fail(new Error('the connection was closed'));
      const isGraceful = !this.signal.aborted && !isWaiting && stream.writable;
      const timer = setTimeout(() => stream.destroy(), isGraceful ? 1000 * closeSeconds : 0);
      await client.end();
      clearTimeout(timer);
      if (isGraceful && stream.readableEnded) return;
      await Promise.all([isWaiting && this.ownsBackend && cancel(client, closeSeconds), this.terminate()]);
    })());
  }

  /** pg never settles the promise of a connect that is interrupted by `end`. */
  private connect(): Promise<void> {
    const waiter = (this.waiter = new Waiter());
    return waiter.sleep(() => void this.client.connect().then(waiter.wake, waiter.fail));
  }

  private async terminateAbandoned(): Promise<void> {
    await endAbandoned(this.address, async (other) => {
      await this.query(terminateSql(other)).catch((error: unknown) => {
        if (failedAs('lost', error)) throw error;
      });
    });
  }

  private async terminate(): Promise<void> {
    const { identity } = this;
    if (identity === undefined || !this.ownsBackend) return;
    if (!(await terminate(this.config, identity, this.closeSeconds))) abandon(this.address, identity);
  }

  private readonly onAbort = (): void => void this.close();
}
