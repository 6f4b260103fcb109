import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { copy } from 'windlass';
import { refuses } from '../../../support/assertions.js';
import { usePostgres } from '../../../support/postgres.js';
import { assertFailed, assertSucceeded, runCopy } from '../../../support/processes.js';
import { readAll } from '../../../support/records.js';
import { useScratch } from '../../../support/scratch.js';
import { describeWith } from '../../../support/servers.js';

const TRANSPORT = `SELECT CASE WHEN inet_client_addr() IS NULL THEN 'socket' WHEN ssl THEN 'tls' ELSE 'plain' END AS via
  FROM pg_stat_ssl WHERE pid = pg_backend_pid()`;

describeWith('postgres', 'PostgreSQL: connecting', (server) => {
  const db = usePostgres(server);
  const scratch = useScratch();
  const { host, port, password, caFile, socketDir } = server;
  const { user } = db;
  const address = { PGHOST: host, PGPORT: String(port), PGUSER: user, PGDATABASE: db.database };

  function urlWith(parts, parameters) {
    return Object.assign(new URL(db.url), parts, { search: String(new URLSearchParams(parameters)) }).href;
  }

  const runQuery = (url, env) =>
    runCopy([url, '-', '--query', TRANSPORT], scratch, { env: { ...address, ...env } });

  async function assertConnects(url, env, via) {
    const ended = await runQuery(url, env);
    assertSucceeded(ended);
    assert.equal(ended.stdout, `via\n${via}\n`);
  }

  // The server's certificate names localhost, and not its address.
  for (const [hostname, parameters, via] of [
    [host, { sslmode: 'disable' }, 'plain'],
    [host, { sslmode: 'prefer' }, 'tls'],
    [host, { sslmode: 'require' }, 'tls'],
    [host, { sslmode: 'verify-ca', sslrootcert: caFile }, 'tls'],
    ['localhost', { sslmode: 'verify-full', sslrootcert: caFile }, 'tls'],
    [host, { sslmode: 'verify-full', sslrootcert: caFile }],
    ['localhost', { sslmode: 'verify-full' }],
    [host, { sslmode: 'verify-ca' }],
  ]) {
    const title = `${hostname} with sslmode=${parameters.sslmode}${parameters.sslrootcert ? ' and its authority' : ''}`;
    it(`${via ? 'connects to' : 'refuses'} ${title}`, async () => {
      const reading = readAll(urlWith({ hostname }, parameters), { query: TRANSPORT });
      if (via) assert.deepEqual(await reading, [{ via }]);
      else await refuses(reading, { message: /cert/i });
    });
  }

  it('refuses an unknown sslmode', () =>
    refuses(readAll(urlWith({}, { sslmode: 'requrie' }), { query: TRANSPORT }), {
      code: 'USAGE',
      message: /sslmode/,
    }));

  it('connects through a socket folder', async () => {
    const url = urlWith({ password: '' }, { host: socketDir });
    assert.deepEqual(await readAll(url, { query: TRANSPORT }), [{ via: 'socket' }]);
  });

  it('takes everything from PG* variables, and prefers TLS [long]', () =>
    assertConnects('postgres://', { PGPASSWORD: password }, 'tls'));

  it('takes PGSSLMODE', () => assertConnects(db.url, { PGSSLMODE: 'disable' }, 'plain'));

  it('takes a socket folder from PGHOST', () =>
    assertConnects('postgresql://', { PGHOST: socketDir }, 'socket'));

  it('puts the URL before the variables [long]', () =>
    assertConnects(
      urlWith({}, { sslmode: 'require' }),
      { PGUSER: 'nobody', PGPASSWORD: 'wrong', PGDATABASE: 'none', PGSSLMODE: 'disable' },
      'tls',
    ));

  for (const name of ['.pgpass', 'passwords']) {
    it(`takes the password from ${name === '.pgpass' ? '~/.pgpass' : 'PGPASSFILE'} [long]`, async () => {
      const file = scratch.write(
        name,
        `${host}:${port}:other:*:wrong\n${host}:${port}:*:${user}:${password}\n`,
      );
      chmodSync(file, 0o600);
      await assertConnects(urlWith({ password: '' }), name === '.pgpass' ? {} : { PGPASSFILE: file }, 'tls');
    });
  }

  it('says in one line that a password is missing', async () =>
    assertFailed(await runQuery(urlWith({ password: '' })), 2, /password/));

  it('never shows a password [long]', async () => {
    for (const url of [
      urlWith({ password: 'hunter2' }),
      urlWith({ password: '' }, { password: 'hunter2' }),
    ]) {
      const ended = await runQuery(url);
      assertFailed(ended, 1, /authentication failed/);
      assert.doesNotMatch(ended.stderr, /hunter2/);
    }
  });

  it('decodes the user and password of a URL', async () => {
    const role = `${db.database}@é`;
    await db.exec(`CREATE ROLE "${role}" LOGIN PASSWORD 'p@ss:/#%?'`);
    try {
      const url = urlWith({ username: encodeURIComponent(role), password: encodeURIComponent('p@ss:/#%?') });
      assert.deepEqual(await readAll(url, { query: 'SELECT current_user::text AS name' }), [{ name: role }]);
    } finally {
      await db.exec(`DROP ROLE "${role}"`);
    }
  });

  it('fails, and keeps the target, when the server ends the connection mid-read [long]', async () => {
    const query = `SELECT n, CASE WHEN n = 50000 THEN pg_terminate_backend(pg_backend_pid()) END AS ended
      FROM generate_series(1, 100000) n`;
    for (const options of [{}, { batchGetUnit: 1000 }]) {
      await refuses(copy(db.url, scratch.write('out.csv', 'old\n'), { query, in: options }), {
        code: 'CONNECTION',
      });
      assert.equal(scratch.read('out.csv'), 'old\n');
    }
  });
});
