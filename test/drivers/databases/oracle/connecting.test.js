import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { inspect } from 'node:util';
import { serverError } from '../../../../dist/drivers/databases/oracle/errors.js';
import { connectionAttributes } from '../../../../dist/drivers/databases/oracle/settings.js';
import { refuses } from '../../../support/assertions.js';
import { readAll } from '../../../support/records.js';
import { ora } from './fake-server.js';

describe('Oracle, without a server: connecting', () => {
  // prettier-ignore
  for (const [url, expected] of [
    ['db/shop.example', '(DESCRIPTION=(ADDRESS=(PROTOCOL=tcp)(HOST=db)(PORT=1521))(CONNECT_DATA=(SERVICE_NAME=shop.example)))'],
    ['[::1]:2484?sid=XE&protocol=tcps', '(DESCRIPTION=(ADDRESS=(PROTOCOL=tcps)(HOST=::1)(PORT=2484))(CONNECT_DATA=(SID=XE)))'],
    ['/?tns=shop_high', 'shop_high'],
  ]) {
    it(`reads ${url}`, () => {
      const { user, password, connectString } = connectionAttributes(`oracle://app:p%40ss@${url}`, 60);
      assert.deepEqual([user, password, connectString], ['app', 'p@ss', expected]);
    });
  }

  for (const [url, message] of [
    ['db', /just one of a service name/],
    ['db/shop?sid=XE', /just one of a service name/],
    ['db/shop)(SERVER=pooled', /a character that no host/],
    ['db/shop?ssl=true', /no parameter "ssl"/],
    ['db/shop?wallet_location=w', /needs protocol=tcps/],
    ['/?tns=tcp://db/shop', /an alias or a connect descriptor/],
    ['db:0/shop', /port/],
  ]) {
    it(`refuses ${url}`, () =>
      refuses(() => connectionAttributes(`oracle://app:hunter2@${url}`, 60), { code: 'USAGE', message }));
  }

  for (const [title, onConnection] of [
    ['hangs up', (socket) => socket.destroy()],
    ['is silent', (socket) => socket.resume()],
  ]) {
    it(`tries again if the listener ${title}, and shows no password [long]`, async () => {
      const sockets = [];
      const listener = createServer((socket) =>
        onConnection(
          socket.on('error', () => {}),
          sockets.push(socket),
        ),
      );
      await once(listener.listen(0, '127.0.0.1'), 'listening');
      try {
        const location = `oracle://app:hunter2@127.0.0.1:${listener.address().port}/shop#t`;
        const reading = readAll(location, { timeout: 0.5, connectRetryCount: 1, connectRetryInterval: 0 });
        await refuses(reading, { code: 'CONNECTION', message: /^cannot connect to oracle:\/\/app@127/ });
        await reading.catch((error) => assert.doesNotMatch(inspect(error, { depth: null }), /hunter2/));
        assert.equal(sockets.length, 2);
      } finally {
        for (const socket of sockets) socket.destroy();
        listener.close();
      }
    });
  }

  for (const [number, failure, code] of [
    [1, 'data', 'CONSTRAINT'],
    [2291, 'data', 'CONSTRAINT'],
    [20_001, 'data', 'CONSTRAINT'],
    [1438, 'data', 'BAD_VALUE'],
    [60, 'busy', 'DATABASE'],
    [942, 'other', 'DATABASE'],
  ]) {
    it(`takes ORA-${number} for ${failure}`, () => {
      const error = serverError('shop', ora(number));
      assert.deepEqual([error.failure, error.code], [failure, code]);
      assert.match(error.message, /^shop: ORA-\d{5}: refused$/);
    });
  }
});
