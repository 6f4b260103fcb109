import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import { copy } from 'windlass';
import { refuses, until } from '../../../support/assertions.js';
import { useScratch } from '../../../support/scratch.js';
import { useTdsServer } from './tds-server.js';

describe('SQL Server, as a scripted peer: connecting', () => {
  const scratch = useScratch();
  const server = useTdsServer();
  const read = (url = server.url(), options = {}) => copy(`${url}#t`, scratch.path('out.csv'), options);

  it('sends no password to a server that offers no encryption', async () => {
    for (const query of ['', 'trustServerCertificate=true'])
      await refuses(read(server.url(query)), { code: 'CONNECTION', message: /offers no encryption/ });
    assert.deepEqual(server.requests, []);
  });

  it('gives the first reason for a refused login, without the password or another try', async () => {
    server.on(/login/, {
      errors: [
        [4060, 'Cannot open database "shop".'],
        [18_456, 'Login failed.'],
      ],
    });
    const reading = read(server.url(), { in: { connectRetryCount: 2, connectRetryInterval: 1 } });
    await refuses(reading, { code: 'CONNECTION', message: /Cannot open database/ });
    assert.doesNotMatch(inspect(await reading.catch((error) => error), { depth: 9 }), /hunter2/);
    assert.equal(server.sent(/login/).length, 1);
  });

  it('tries again while the database is unavailable [long]', async () => {
    server.on(/login/, () => (server.requests.length === 1 ? { errors: [[40_613, 'Not available.']] } : {}));
    const options = { in: { connectRetryCount: 1, connectRetryInterval: 1 } };
    await refuses(read(server.url(), options), { code: 'NOT_FOUND', message: /no such table/ });
  });

  for (const [moment, pattern] of Object.entries({ login: /login/, statement: /sys\.objects/ })) {
    it(`reports a connection that is cut during a ${moment}`, async () => {
      server.on(pattern, 'cut');
      await refuses(read(), { code: 'CONNECTION' });
    });

    it(`gives up on a server that is silent during a ${moment} [long]`, async () => {
      server.on(pattern, 'silence');
      await refuses(read(server.url(), { in: { timeout: 1 } }), { code: 'CONNECTION' });
    });

    it(`lets go when it is cancelled during a ${moment}`, async () => {
      const controller = new AbortController();
      server.on(pattern, () => (controller.abort(), 'silence'));
      await refuses(read(server.url(), { signal: controller.signal, in: { timeout: 0 } }), {
        code: 'ABORTED',
      });
      await until(() => server.sockets.every(({ destroyed }) => destroyed), 'the connection is closed');
    });
  }

  for (const [query, message] of [
    ['encrypt=maybe', /encrypt must be one of/],
    ['sslmode=require', /takes no parameter "sslmode"/],
    ['encrypt=false&hostNameInCertificate=db', /need encryption/],
    ['ca=/no/such.pem', /cannot read a TLS file/],
  ]) {
    it(`refuses ${query}`, () => refuses(read(server.url(query)), { code: 'USAGE', message }));
  }
});
