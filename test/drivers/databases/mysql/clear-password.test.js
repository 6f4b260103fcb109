import assert from 'node:assert/strict';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { refuses } from '../../../support/assertions.js';
import { useMysql } from '../../../support/mysql.js';
import { readAll } from '../../../support/records.js';
import { describeWith } from '../../../support/servers.js';

const packet = (number, text) =>
  Buffer.from(`${String.fromCharCode(text.length, 0, 0, number)}${text}`, 'latin1');

/** Protocol 4.1 with authentication plug-ins, and no TLS. */
const GREETING = `\n8.4.0\0\x01\0\0\0saltsalt\0\x0f\xa2\x2d\x02\0\x08\0\x15${'\0'.repeat(10)}saltsaltsalt\0mysql_native_password\0`;

/** The connection stays on loopback, and only says otherwise. */
const seemRemote = ({ socket }) => Object.defineProperty(socket, 'remoteAddress', { value: '192.0.2.1' });

describe('MySQL: a server that asks for the password in clear text', () => {
  let server;
  let received;

  beforeEach(async () => {
    received = '';
    server = createServer((socket) => {
      const answers = [packet(2, '\xfemysql_clear_password\0'), packet(4, '\xff\x15\x04#28000Access denied')];
      socket.on('error', () => {}).write(packet(0, GREETING));
      socket.on('data', (bytes) => {
        received += bytes.toString('latin1');
        if (answers.length > 1) socket.write(answers.shift());
        else socket.end(answers.shift());
      });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
  });
  afterEach(() => {
    unsubscribe('net.client.socket', seemRemote);
    server.close();
  });

  const connect = (query = '') =>
    readAll(`mysql://ann:t0ken@127.0.0.1:${server.address().port}/db${query}#t`);

  it('gets it on loopback', async () => {
    await refuses(connect(), { code: 'CONNECTION', message: /Access denied/ });
    assert.match(received, /t0ken/);
  });

  it('gets it elsewhere only if TLS is turned off by name', async () => {
    subscribe('net.client.socket', seemRemote);
    await refuses(connect(), { code: 'UNSAFE', message: /ssl-mode=REQUIRED/ });
    assert.doesNotMatch(received, /t0ken/);
    await refuses(connect('?ssl-mode=DISABLED'), { code: 'CONNECTION', message: /Access denied/ });
    assert.match(received, /t0ken/);
  });
});

describeWith('mysql', 'MySQL: an account whose password the server has not cached', (server) => {
  const db = useMysql(server);

  it('connects without TLS', async () => {
    const { location } = await db.account(['SELECT']);
    assert.deepEqual(await readAll(`${location()}?ssl-mode=DISABLED`, { query: "SELECT 'a' AS v" }), [
      { v: 'a' },
    ]);
  });
});
