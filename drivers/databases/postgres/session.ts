import type { EventEmitter } from 'node:events';
import type { Client, QueryConfig, QueryResult, QueryResultRow } from 'pg';
import type { Context } from '../../../lib/core/contracts/context.js';
import type { ConnectOptions } from '../../../lib/core/contracts/database.js';
import { connectError, failedAs, ServerError } from '../../../lib/core/contracts/server-error.js';
import { codeOf, WindlassError } from '../../../lib/core/errors.js';
import { abandon, endAbandoned } from '../../shared/abandoned.js';
import { Waiter } from '../../shared/waiter.js';
import { secondsToClose, Watchdog, type Wire } from '../../shared/watchdog.js';
import { type ClientSettings, newClient } from './client.js';
import { isUnavailable, refusesTls, serverError } from './errors.js';
import {
  type Backend,
  cancel,
  evict,
  eviction,
  type Identified,
  IDENTIFY,
  isAtWork,
  lastAnswer,
} from './side-channel.js';
import { beginSql } from './transaction.js';

/** One connection. Its errors come out sorted, and it ends when the attempt fails. */
export class Session {
  readonly client: Client;
  readonly label: string;
  /** The database's, known once a transaction has begun. */
  encoding: string | undefined;
  private readonly config: ClientSettings;
  private readonly options: ConnectOptions;
  private readonly address: string;
  private readonly closeSeconds: number;
  private readonly signal: AbortSignal;
  private readonly watchdog: Watchdog;
  /** The condition on pg_stat_activity that finds the server's side. */
  private identity: string | undefined;
  /** Known once a transaction has begun. */
  private isPooled: boolean | undefined;
  /** False once a pooler may have given the server's side to another client. */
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
      if (!session.closing) context.fail(serverError(label, error));
    });
    await session
      .evictAbandoned()
      .catch((error: unknown) => session.close().then(() => Promise.reject(error)));
    return session;
  }

  private constructor(config: ClientSettings, options: ConnectOptions, { signal }: Context) {
    const { label, timeout } = options;
    this.client = newClient(config);
    const socket = (): Wire => this.client.connection.stream as Wire;
    this.watchdog = new Watchdog({
      timeout,
      socket,
      isAtWork: (seconds) =>
        isAtWork(config, { identity: this.identity, mayBePooled: this.isPooled ?? true }, seconds),
      onSilence: (reason) => socket().destroy(new ServerError('lost', label, reason)),
    });
    this.label = label;
    this.config = config;
    this.options = options;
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
    const { processID } = this.client as Identified;
    const opening = beginSql(this.options, { ...this.config, processID });
    const backend = lastAnswer(await this.query(`${opening}; ${IDENTIFY}`)) as Backend;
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

  /** For a statement that runs as a stream. It fails with the stream, or when the session closes. */
  waiterOn(statement: EventEmitter): Waiter {
    this.waiter = new Waiter();
    statement.on('error', this.waiter.fail);
    return this.waiter;
  }

  /** Waits for the server's part in a statement. */
  async await<Result>(answer: Promise<Result>, statement?: string): Promise<Result> {
    try {
      return await this.watchdog.during(answer);
    } catch (error) {
      throw serverError(this.label, error, statement);
    }
  }

  /** The server rolls back when its side ends. Unless that is seen to happen, a second connection brings it about. */
  close(): Promise<void> {
    return (this.closing ??= (async () => {
      const { client, watchdog, closeSeconds } = this;
      const { isWaiting } = watchdog;
      const { stream } = client.connection;
      this.signal.removeEventListener('abort', this.onAbort);
      watchdog.stop();
      this.waiter?.fail(new Error('the connection was closed'));
      const isOrderly = !this.signal.aborted && !isWaiting && stream.writable;
      const timer = setTimeout(() => stream.destroy(), isOrderly ? 1000 * closeSeconds : 0);
      await client.end();
      clearTimeout(timer);
      if (isOrderly && stream.readableEnded) return;
      await Promise.all([isWaiting && this.ownsBackend && cancel(client, closeSeconds), this.evict()]);
    })());
  }

  /** pg never settles a connect that is ended under way. */
  private connect(): Promise<void> {
    const waiter = (this.waiter = new Waiter());
    return waiter.sleep(() => void this.client.connect().then(waiter.wake, waiter.fail));
  }

  private async evictAbandoned(): Promise<void> {
    await endAbandoned(this.address, async (other) => {
      await this.query(eviction(other)).catch((error: unknown) => {
        if (failedAs('lost', error)) throw error;
      });
    });
  }

  private async evict(): Promise<void> {
    const { identity } = this;
    if (identity === undefined || !this.ownsBackend) return;
    if (!(await evict(this.config, identity, this.closeSeconds))) abandon(this.address, identity);
  }

  private readonly onAbort = (): void => void this.close();
}
