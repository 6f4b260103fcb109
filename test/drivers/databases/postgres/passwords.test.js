import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, Socket } from 'node:net';
import { refuses } from '../../../support/assertions.js';
import { readAll } from '../../../support/records.js';

const TLS_REQUEST_BYTES = 8;
const ASK_FOR_PASSWORD = Buffer.from('R\0\0\0\x08\0\0\0\x03', 'latin1');
const OWN_CONNECT = Object.getOwnPropertyDescriptor(Socket.prototype, 'connect');

/** Connections stay on loopback, and only report another address. */
function seemRemote() {
  Socket.prototype.connect = function (...target) {
    Object.defineProperty(this, 'remoteAddress', { value: '192.0.2.1' });
    return OWN_CONNECT.value.apply(this, target);
  };
}

describe('PostgreSQL: a server without TLS that asks for the password in clear text', () => {
  let server;
  let received;

  beforeEach(async () => {
    received = '';
    server = createServer((socket) => {
      socket.on('error', () => {});
      socket.on('data', (chunk) => {
        received += chunk.toString('latin1');
        if (chunk.length === TLS_REQUEST_BYTES) socket.write('N');
        else if (chunk[0] === 0) socket.write(ASK_FOR_PASSWORD);
        else socket.destroy();
      });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
  });
  afterEach(() => {
    Object.defineProperty(Socket.prototype, 'connect', OWN_CONNECT);
    server.close();
  });

  const connect = (parameters = '') =>
    readAll(`postgres://ann:hunter2@127.0.0.1:${server.address().port}/shop${parameters}#t`);

  it('gets it on this machine', async () => {
    await refuses(connect(), { code: 'CONNECTION' });
    assert.match(received, /hunter2/);
  });

  for (const parameters of ['', '?sslmode=allow']) {
    it(`does not get it over a network${parameters && `, with ${parameters}`}`, async () => {
      seemRemote();
      await refuses(connect(parameters), { code: 'UNSAFE', message: /sslmode=require.*sslmode=disable/ });
      assert.doesNotMatch(received, /hunter2/);
    });
  }

  it('gets it over a network with sslmode=disable', async () => {
    seemRemote();
    await refuses(connect('?sslmode=disable'), { code: 'CONNECTION' });
    assert.match(received, /hunter2/);
  });
});
