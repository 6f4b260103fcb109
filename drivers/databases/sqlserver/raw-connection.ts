import { once } from 'node:events';
import { Socket, type TcpSocketConnectOpts } from 'node:net';
import type * as Tedious from 'tedious';
import { Waiter } from '../../shared/waiter.js';
import type { WireType, WireValue } from './wire-types.js';

export type Library = typeof Tedious;

/** A value for `@p0`, `@p1` and so on. */
export type Parameter = readonly [WireType, WireValue];

export type Cell = WireValue | boolean | Date;

export interface Statement {
  readonly sql: string;
  /** If present, even empty, the SQL runs as a procedure, so its settings and temporary tables end with it. */
  readonly parameters?: readonly Parameter[];
}

export interface Answer {
  readonly rows: Cell[][];
  /** The rows that a plain statement changed, without those of its triggers. */
  readonly count: number;
}

type Done = (error: unknown) => void;

/** A tedious connection whose pending call rejects when it is lost or closed. */
export class RawConnection {
  /** Wakes or fails the one call that is under way. */
  readonly waiter = new Waiter();
  readonly connection: Tedious.Connection;
  /** It is replaced when Azure redirects the client. */
  socket = new Socket();
  private isClosed = false;

  constructor(
    private readonly library: Library,
    config: Tedious.ConnectionConfiguration,
  ) {
    const connector = this.openSocket as () => Promise<Socket>;
    const connection = new library.Connection({ ...config, options: { ...config.options, connector } });
    this.connection = connection.on('error', this.waiter.fail);
    if (config.options?.encrypt === true) requireTls(connection);
  }

  async connect(): Promise<void> {
    // The library keeps only the last of the server's reasons, which is a bare "Login failed".
    let first: Error | undefined;
    this.connection.once('errorMessage', ({ message, number }) => {
      first = Object.assign(new Error(message), { number });
    });
    await this.waiter.call((done) => this.connection.connect((error) => done(error && (first ?? error))));
  }

  /** Sends a statement. The request has yet to emit anything. */
  start({ sql, parameters }: Statement, done: Done): Tedious.Request {
    const request = new this.library.Request(sql, done);
    parameters?.forEach(([{ type, length }, value], at) =>
      request.addParameter(`p${at}`, this.library.TYPES[type], value, { length }),
    );
    if (parameters) this.connection.execSql(request);
    else this.connection.execSqlBatch(request);
    return request;
  }

  async run(statement: Statement): Promise<Answer> {
    const rows: Cell[][] = [];
    let count = 0;
    await this.waiter.call((done) =>
      this.start(statement, done)
        .on('row', (cells: { value: Cell }[]) => rows.push(cells.map(({ value }) => value)))
        .on('done', (changed) => (count = changed ?? 0)),
    );
    return { rows, count };
  }

  /** Fills a table whose columns are `c0`, `c1` and so on, in the order of the first. */
  bulkLoad(table: string, wireTypes: readonly WireType[], rows: AsyncIterable<WireValue[]>): Promise<void> {
    return this.waiter.call((done) => {
      const load = this.connection.newBulkLoad(table, { keepNulls: true, order: { c0: 'ASC' } }, done);
      wireTypes.forEach(({ type, length }, at) =>
        load.addColumn(`c${at}`, this.library.TYPES[type], { length, nullable: true }),
      );
      this.connection.execBulkLoad(load, rows);
    });
  }

  /** The server rolls back when it sees the connection end. */
  close(): void {
    const closed = new Error('the connection was closed');
    this.isClosed = true;
    this.waiter.fail(closed);
    // Only an error stops a login that is under way.
    this.socket.on('error', () => {}).destroy(closed);
  }

  private readonly openSocket = async (address: TcpSocketConnectOpts): Promise<Socket> => {
    if (this.isClosed) throw new Error('the connection was closed');
    this.socket = new Socket().connect({ ...address, noDelay: true });
    await once(this.socket, 'connect');
    return this.socket;
  };
}

/** To a server that says it has no TLS, the library would send the password in the clear. */
function requireTls(connection: Tedious.Connection): void {
  const logIn = connection.sendLogin7Packet.bind(connection);
  connection.sendLogin7Packet = () => {
    if (!connection.messageIo.tlsNegotiationComplete)
      throw new Error('the server offers no encryption; encrypt=false connects without it');
    logIn();
  };
}
