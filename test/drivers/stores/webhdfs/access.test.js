import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { inspect } from 'node:util';
import { parseAddress } from '../../../../dist/drivers/stores/webhdfs/address.js';
import { webhdfsStore } from '../../../../dist/drivers/stores/webhdfs/store.js';
import { issueCertificate } from '../../../../dist/scripts/servers/certificate.js';
import { Sandbox } from '../../../../dist/scripts/servers/sandbox.js';
import { refuses } from '../../../support/assertions.js';
import { runCopy } from '../../../support/processes.js';
import { useScratch } from '../../../support/scratch.js';
import { describeHdfs, webhdfsFolder } from '../../../support/stores.js';
import { context, get, put, remoteException, useServers } from './support.js';

describe('a WebHDFS address', () => {
  it('has default ports, IPv6 hosts and a percent-encoded user', () => {
    const { user, origins } = parseAddress('webhdfs://etl%40EXAMPLE@nn1,[::1]:50070,[::1]');
    assert.equal(user, 'etl@EXAMPLE');
    assert.deepEqual(origins, ['http://nn1:9870', 'http://[::1]:50070', 'http://[::1]:9870']);
    assert.deepEqual(parseAddress('swebhdfs://nn1').origins, ['https://nn1:9871']);
  });

  it('is refused without being shown if it is malformed or has a password', async () => {
    for (const rest of [
      'me:s3cret@nn',
      'me:s3@cret@nn',
      'me:s3cret',
      '',
      'a,,b',
      'nn:99999',
      'nn?delegation=s3cret',
      '::1',
    ])
      await refuses(() => parseAddress(`webhdfs://${rest}`), { code: 'USAGE', message: /^(?!.*cret)/ });
  });
});

describeHdfs('access to WebHDFS', (hdfs) => {
  const scratch = useScratch();
  const { mock, proxy, closedAddress } = useServers(hdfs);
  const active = `${hdfs.host}:${hdfs.httpPort}`;
  const storeAt = (addresses, options) =>
    webhdfsStore(`webhdfs://${hdfs.user}@${addresses.join(',')}`, options);
  let path;
  beforeEach(() => (path = `${webhdfsFolder(hdfs).path}/a.csv`));

  describe('with several NameNodes', () => {
    const standby = (response) =>
      remoteException(response, 403, 'StandbyException', 'READ is not supported in state standby');

    for (const [title, answer] of [
      ['a standby', standby],
      [
        'one that is starting',
        (response) => remoteException(response, 403, 'RetriableException', 'starting'),
      ],
      [
        'a standby that cannot check a token',
        (response) => remoteException(response, 403, 'SecurityException', 'InvalidToken: StandbyException'),
      ],
    ]) {
      it(`passes over ${title} and a dead one, and stays with the active one`, async () => {
        let asked = 0;
        const first = await mock((_, response) => ++asked && answer(response));
        const store = storeAt([await closedAddress(), first.address, active]);
        await put(store, path, 'x');
        assert.equal(await get(store, path), 'x');
        assert.equal(asked, 1);
      });
    }

    it('passes over a silent one', async () => {
      const store = storeAt([(await mock(() => {})).address, active], { timeout: 1 });
      await refuses(get(store, path), { code: 'NOT_FOUND' });
    });

    it('follows a failover between the upload and the rename', async () => {
      const first = await proxy({ RENAME: ({ response }) => standby(response) });
      await put(storeAt([first.address, active]), path, 'x');
      assert.equal(await get(storeAt([active]), path), 'x');
    });

    it('gives the reason of each when none is active, as a failure that may pass', async () => {
      const store = storeAt([
        (await mock((_, response) => standby(response))).address,
        await closedAddress(),
      ]);
      await refuses(get(store, path), { failure: 'lost', message: /state standby.*ECONNREFUSED/ });
    });
  });

  describe('as someone', () => {
    for (const [env, expected] of [
      [{}, `user.name=${userInfo().username}`],
      [{ HADOOP_USER_NAME: 'etl' }, 'user.name=etl'],
      [{ WEBHDFS_DELEGATION_TOKEN: 'abc-_1\n' }, 'delegation=abc-_1'],
    ]) {
      it(`sends ${expected.replace(userInfo().username, 'the system user')}`, async () => {
        const { address, calls } = await proxy();
        await runCopy([`webhdfs://${address}${path}`, '-'], scratch, { env });
        assert.equal(String(calls[0].query), `op=GETFILESTATUS&${expected}`);
      });
    }

    it('shows a token in no error, whatever the server does with it', async () => {
      const delegationToken = 'hidden+token/=';
      for (const answer of [
        ({ url }, response) => remoteException(response, 403, 'IOException', `bad ${url}`),
        (_, response) =>
          remoteException(response, 403, 'InvalidToken', `${'x'.repeat(492)} ${delegationToken}`),
        ({ url }, response) => response.writeHead(500).end(url),
        ({ url }, response) => response.writeHead(307, { location: `http://[${url}` }).end(),
        ({ url }, response) => response.writeHead(307, { location: url }).end(),
        ({ url }, response) => response.end(url),
        ({ url, socket }) => socket.end(url),
      ]) {
        const store = storeAt([(await mock(answer)).address], { delegationToken });
        await refuses(get(store, path), (error) => !inspect(error, { depth: 9 }).includes('hidden'));
      }
    });

    it('says what to do at a Kerberos site', async () => {
      const { address } = await mock((_, response) =>
        response.writeHead(401, { 'www-authenticate': 'Negotiate' }).end(),
      );
      await refuses(get(storeAt([address]), path), {
        message: /Kerberos; use an hdfs:\/\/ .* delegationToken/,
      });
    });
  });

  it('recognises the RPC port and a server that is not WebHDFS', async () => {
    const page = await mock((_, response) => response.end('<html>'));
    for (const address of [`${hdfs.host}:${hdfs.rpcPort}`, page.address])
      await refuses(get(storeAt([address]), path), { code: 'CONNECTION', message: /NameNode's HTTP port/ });
  });

  describe('over TLS', () => {
    let sandbox, caFile, tls;
    before(async () => {
      sandbox = new Sandbox('webhdfs-tls', context.signal);
      const certificate = await issueCertificate(sandbox);
      caFile = certificate.caFile;
      tls = { cert: readFileSync(certificate.certFile), key: readFileSync(certificate.keyFile) };
    });
    after(() => sandbox.destroy());

    it('writes and reads', async () => {
      const store = webhdfsStore((await proxy({}, tls)).root, { caFile });
      await put(store, path, 'x');
      assert.equal(await get(store, path), 'x');
    });

    it('checks the authority and the name', async () => {
      const { root } = await proxy({}, tls);
      await refuses(get(webhdfsStore(root), path), {
        code: 'CONNECTION',
        message: /certificate; (if the root CA [^;]+; )?caFile/,
      });
      await refuses(get(webhdfsStore(root.replace('localhost', '127.0.0.1'), { caFile }), path), {
        message: /altnames/,
      });
    });

    it('says so when the port speaks plain HTTP', async () => {
      await refuses(get(webhdfsStore(`swebhdfs://${active}`), path), {
        code: 'CONNECTION',
        message: /does not speak TLS/,
      });
    });

    it('follows no redirect to plain HTTP', async () => {
      await put(storeAt([active]), path, 'x');
      const plain = await proxy();
      const down = ({ request, response }) =>
        response.writeHead(307, { location: `http://${plain.address}${request.url}` }).end();
      const store = webhdfsStore((await proxy({ OPEN: down, CREATE: down }, tls)).root, { caFile });
      await refuses(get(store, path), { message: /from TLS to plain HTTP/ });
      await refuses(put(store, path, 'y'), { message: /from TLS to plain HTTP/ });
      assert.deepEqual(plain.calls, []);
    });
  });
});
