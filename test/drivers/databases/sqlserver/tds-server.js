import { once } from 'node:events';
import { createServer } from 'node:net';
import { TYPES } from 'tedious';

// Enough of the TDS protocol for the real client library to log in and exchange values. It understands no SQL.

const [BATCH, PROCEDURE, REPLY, BULK, LOGIN, PRELOGIN] = [1, 3, 4, 7, 16, 18];
const PACKET_BYTES = 4000;
const OPTIONS = { tdsVersion: '7_4', useUTC: true };

const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const uint = (value, size) => Buffer.from(new BigUint64Array([BigInt(value)]).buffer, 0, size);
const sized = (token, ...parts) => [uint(token, 1), uint(Buffer.concat(parts).length, 2), ...parts];

const NO_ENCRYPTION = hex('00 000b 0006  01 0011 0001  ff  100000000000 02');
const LOGGED_IN = sized(0xad, hex('01 74000004 00 10000000'));

function typeOf(value) {
  if (Buffer.isBuffer(value)) return TYPES.VarBinary;
  if (value instanceof Date) return TYPES.DateTime;
  return { number: TYPES.Float, boolean: TYPES.Bit }[typeof value] ?? TYPES.NVarChar;
}

function* tokensOf({ rows = [], errors = [] }) {
  const types = rows[0]?.map((_, at) => typeOf(rows.find((row) => row[at] !== null)?.[at]));
  if (types) {
    yield* [hex('81'), uint(types.length, 2)];
    for (const type of types)
      yield* [hex('00000000 0100'), type.generateTypeInfo({ length: Infinity }), hex('00')];
  }
  for (const row of rows) {
    yield hex('d1');
    for (const [at, value] of row.entries()) {
      const parameter = { value, length: Infinity };
      yield* [
        types[at].generateParameterLength(parameter, OPTIONS),
        ...types[at].generateParameterData(parameter, OPTIONS),
      ];
    }
  }
  for (const [number, text] of errors)
    yield* sized(
      0xaa,
      uint(number, 4),
      hex('01 10'),
      uint(text.length, 2),
      Buffer.from(text, 'ucs2'),
      Buffer.alloc(6),
    );
  yield* [hex('fd'), uint(errors.length > 0 ? 2 : 0, 2), Buffer.alloc(10)];
}

function readerOf(bytes) {
  let at = 0;
  const take = (size) => bytes.subarray(at, (at += size));
  const number = (size) => take(size).readUIntLE(0, size);
  const name = () => take(2 * number(1)).toString('ucs2');

  function chunks() {
    if (take(8).equals(Buffer.alloc(8, 0xff))) return null;
    const parts = [];
    for (let size; (size = number(4)) > 0;) parts.push(take(size));
    return Buffer.concat(parts);
  }

  /** Reads a type, and gives what reads a value of it. */
  function type() {
    const id = number(1);
    if (id === 0x26 || id === 0x6d) {
      take(1);
      return () => (number(1) === 0 ? null : id === 0x26 ? take(4).readInt32LE() : take(8).readDoubleLE());
    }
    const isLong = number(2) === 0xffff;
    if (id === 0xe7) take(5);
    return () => {
      const size = isLong ? 0 : number(2);
      const value = isLong ? chunks() : size === 0xffff ? null : take(size);
      return value && id === 0xe7 ? value.toString('ucs2') : value;
    };
  }
  return { take, number, name, type, hasMore: () => at < bytes.length };
}

function requestOf(kind, bytes) {
  const { take, number, name, type, hasMore } = readerOf(bytes);
  if (kind === BULK) {
    take(1);
    const columns = Array.from({ length: number(2) }, () => [take(6), type(), name()][1]);
    const rows = [];
    while (number(1) === 0xd1) rows.push(columns.map((read) => read()));
    return { sql: '(rows)', rows };
  }
  take(number(4) - 4);
  if (kind !== PROCEDURE) return { sql: take(bytes.length).toString('ucs2'), isBatch: kind === BATCH };
  take(6);
  const values = [];
  while (hasMore()) values.push([name(), take(1), type()()][2]);
  return { sql: values[0], parameters: values.slice(2) };
}

function send(socket, message) {
  for (let at = 0; at < message.length; at += PACKET_BYTES) {
    const data = message.subarray(at, at + PACKET_BYTES);
    const header = Buffer.from([REPLY, Number(at + PACKET_BYTES >= message.length), 0, 0, 0, 0, 0, 0]);
    header.writeUInt16BE(8 + data.length, 2);
    socket.write(Buffer.concat([header, data]));
  }
}

/**
 * Gives each test a server that keeps the `requests` it gets. `on(pattern, reply)` answers those whose SQL matches
 * with `{rows}`, `{errors}`, `'cut'` or `'silence'`, or with what a function gives. Later rules come first.
 */
export function useTdsServer() {
  const rules = [];
  const server = {
    requests: [],
    sockets: [],
    on: (pattern, reply) => rules.unshift([pattern, reply]),
    sent: (pattern) => server.requests.filter(({ sql }) => pattern.test(sql)),
    url: (query = 'encrypt=false') =>
      `sqlserver://etl:hunter2@127.0.0.1:${listener.address().port}/shop?${query}`,
  };

  function answer(socket, kind, bytes) {
    if (kind === PRELOGIN) return send(socket, NO_ENCRYPTION);
    const request = kind === LOGIN ? { sql: '(login)' } : requestOf(kind, bytes);
    server.requests.push(request);
    const [, rule = {}] = rules.find(([pattern]) => pattern.test(request.sql)) ?? [];
    const reply = typeof rule === 'function' ? rule(request) : rule;
    if (reply === 'cut') return socket.destroy();
    const welcome = kind === LOGIN && !reply.errors ? LOGGED_IN : [];
    return reply === 'silence' || send(socket, Buffer.concat([...welcome, ...tokensOf(reply)]));
  }

  const listener = createServer({ noDelay: true }, (socket) => {
    let unread = Buffer.alloc(0);
    const packets = [];
    server.sockets.push(socket.on('error', () => {}));
    socket.on('data', (chunk) => {
      unread = Buffer.concat([unread, chunk]);
      for (let size; unread.length >= 8 && unread.length >= (size = unread.readUInt16BE(2));) {
        packets.push(unread.subarray(8, size));
        if (unread[1] & 1) answer(socket, unread[0], Buffer.concat(packets.splice(0)));
        unread = unread.subarray(size);
      }
    });
  });

  beforeEach(async () => {
    rules.length = server.requests.length = 0;
    server.on(/SELECT @@SPID/, { rows: [[51]] });
    server.on(/sys\.schemas/, { rows: [['dbo', 'dbo']] });
    server.on(/SELECT @@TRANCOUNT/, ({ sql }) => ({ rows: [[sql.startsWith('COMMIT') ? 0 : 1]] }));
    await once(listener.listen(0, '127.0.0.1'), 'listening');
  });
  afterEach(async () => {
    for (const socket of server.sockets.splice(0)) socket.destroy();
    await once(listener.close(), 'close');
  });
  return server;
}
