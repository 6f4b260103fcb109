import assert from 'node:assert/strict';
import { request as send } from 'node:http';
import { text } from 'node:stream/consumers';
import { copy, read } from 'windlass';
import { webhdfsStore } from '../../../../dist/drivers/stores/webhdfs/store.js';
import { isTransient } from '../../../../dist/lib/core/contracts/server-error.js';
import { refuses, until } from '../../../support/assertions.js';
import { useScratch } from '../../../support/scratch.js';
import { describeHdfs, webhdfsFolder } from '../../../support/stores.js';
import { context, get, put, remoteException, storeOf, useServers } from './support.js';

const PREFIX = '/gateway/default';
const BASIC = `Basic ${Buffer.from('etl:s3cret').toString('base64')}`;
const STATUS = { type: 'FILE', length: 2, modificationTime: 1, permission: '644' };

describe('a WebHDFS gateway', () => {
  const { mock } = useServers({ user: 'etl' });
  const options = { pathPrefix: PREFIX, password: 's3cret' };

  /** Answers as Knox does, and redirects a read to `dataAddress` or to itself. */
  async function knox(dataAddress) {
    const gateway = await mock(({ url, headers }, response) => {
      const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
      if (headers.authorization !== BASIC)
        response.writeHead(401, { 'www-authenticate': 'BASIC realm="application"' }).end();
      else if (pathname === `${PREFIX}/webhdfs/data/v1/a`) response.end('ok');
      else if (pathname !== `${PREFIX}/webhdfs/v1/a` || searchParams.has('user.name'))
        response.writeHead(404).end();
      else if (searchParams.get('op') !== 'OPEN') response.end(JSON.stringify({ FileStatus: STATUS }));
      else {
        const location = `http://${dataAddress ?? gateway.address}${PREFIX}/webhdfs/data/v1/a?_=x`;
        response.writeHead(307, { location }).end();
      }
    });
    return gateway;
  }

  it('is reached below its prefix, with a password', async () => {
    const { root } = await knox();
    assert.equal(await get(webhdfsStore(root, options), '/a'), 'ok');
    const wrong = webhdfsStore(root, { ...options, password: 's3cret-typo' });
    await refuses(get(wrong, '/a'), {
      code: 'CONNECTION',
      message: /^(?!.*s3cret).*valid user and password/,
    });
  });

  it('alone gets the password, and not in clear text', async () => {
    const other = await mock(({ headers }, response) => response.end(headers.authorization ? 'no' : 'ok'));
    assert.equal(await get(webhdfsStore((await knox(other.address)).root, options), '/a'), 'ok');
    await refuses(() => webhdfsStore('webhdfs://etl@gateway.invalid', options), { code: 'UNSAFE' });
  });

  it('is not asked again after a refusal with status 500, which HttpFS gives', async () => {
    const { root } = await mock((_request, response) =>
      remoteException(response, 500, 'AccessControlException', 'Permission denied'),
    );
    await refuses(get(webhdfsStore(root), '/a'), { code: 'IO', message: /Permission denied/ });
  });
});

describeHdfs('WebHDFS files', (hdfs) => {
  const scratch = useScratch();
  const { proxy } = useServers(hdfs);
  let folder;
  beforeEach(() => (folder = webhdfsFolder(hdfs)));
  const urlOf = (name, query) =>
    `http://${hdfs.host}:${hdfs.httpPort}/webhdfs/v1${folder.path}/${name}?user.name=${hdfs.user}&${query}`;
  const ask = (url, method) =>
    new Promise((resolve, reject) => send(url, { method, agent: false }, resolve).on('error', reject).end());

  describe('behind a server whose rename replaces nothing, as that of HttpFS', () => {
    const plainRename = ({ request, pass }) => pass(request.url.replace('&renameoptions=OVERWRITE', ''));
    beforeEach(() => folder.put('a.csv', 'old'));

    it('are replaced, alone and in a set', async () => {
      const { root } = await proxy({ RENAME: plainRename });
      for (const [target, csv] of Object.entries({ 'a.csv': 'k\nx\n', '{k}.csv': 'k\na\n' })) {
        await copy(scratch.write('in.csv', csv), `${root}${folder.path}/${target}`);
        assert.deepEqual([await folder.names(), String(await folder.get('a.csv'))], [['a.csv'], csv]);
      }
    });

    it('are put back if the new one cannot follow', async () => {
      const { root } = await proxy({
        RENAME: (call) => (call.number === 3 ? call.response.destroy() : plainRename(call)),
      });
      await refuses(put(webhdfsStore(root), `${folder.path}/a.csv`, 'new'), { code: 'CONNECTION' });
      assert.deepEqual([await folder.names(), String(await folder.get('a.csv'))], [['a.csv'], 'old']);
    });
  });

  it('are private if they hold rejects', async () => {
    await copy(scratch.write('in.csv', 'k\na\n'), scratch.path('out.csv'), {
      rejects: `${folder.location}/bad`,
    });
    const { FileStatus } = JSON.parse(await text(await ask(urlOf('bad', 'op=GETFILESTATUS'), 'GET')));
    assert.equal(FileStatus.permission, '600');
  });

  it('are not read while another program has them open', async () => {
    const { headers } = await ask(urlOf('a.csv', 'op=CREATE'), 'PUT');
    const writing = send(headers.location, { method: 'PUT', agent: false });
    writing.on('error', () => {}).write('k\nhal');
    try {
      await until(async () => (await folder.names()).length > 0, 'the file is there');
      await assert.rejects(
        read(`${folder.location}/a.csv`).toArray(),
        (error) => isTransient(error) && /still writing/.test(error.message),
      );
    } finally {
      writing.destroy();
    }
  });

  it('fail their last check after an append, but not once they are replaced', async () => {
    await folder.put('a.csv', 'k\nhal');
    const file = await storeOf(hdfs).open(`${folder.path}/a.csv`, context);
    const { headers } = await ask(urlOf('a.csv', 'op=APPEND'), 'POST');
    await new Promise((resolve) =>
      send(headers.location, { method: 'POST', agent: false }, resolve).end('f\n'),
    );
    await refuses(file.checkUnchanged(), { code: 'IO', message: /changed while it was read/ });
    await folder.put('a.csv', 'k\nnew\n');
    await file.checkUnchanged();
  });
});
