import assert from 'node:assert/strict';
import { buffer } from 'node:stream/consumers';
import { copy } from 'windlass';
import { refuses, until } from '../../../support/assertions.js';
import { useScratch } from '../../../support/scratch.js';
import { describeHdfs, webhdfsFolder } from '../../../support/stores.js';
import { bytesOf, context, newFiles, remoteException, storeOf, useServers } from './support.js';

/** 4,000 bytes, with a line's end after 2,000. */
const CSV = `row\n${Array.from({ length: 999 }, (_, index) => `${String(index).padStart(3, 'x')}\n`).join('')}`;

describeHdfs('WebHDFS faults', (hdfs) => {
  const scratch = useScratch();
  const { proxy } = useServers(hdfs);
  let folder;
  beforeEach(() => (folder = webhdfsFolder(hdfs)));

  describe('in a read', () => {
    beforeEach(() => folder.put('a.csv', CSV));
    const download = ({ root }, options) =>
      copy(`${root}${folder.path}/a.csv`, scratch.path('out.csv'), { in: options });

    const CUTS = {
      breaks: (response, half) =>
        response.writeHead(200, { 'content-length': 4000 }).write(half, () => response.socket.end()),
      stalls: (response, half) => response.writeHead(200, { 'content-length': 4000 }).write(half),
      'ends cleanly': (response, half) => response.end(half),
    };

    for (const [how, cut] of Object.entries(CUTS)) {
      const options = how === 'stalls' ? { timeout: 1 } : {};

      it(`resumes a body that ${how} half way`, async () => {
        const server = await proxy({
          'OPEN data': ({ query, response, pass }) =>
            query.get('offset') === '0' ? cut(response, CSV.slice(0, 2000)) : pass(),
        });
        await download(server, options);
        assert.equal(scratch.read('out.csv'), CSV);
        assert.equal(server.callsOf('OPEN data').at(-1).query.get('offset'), '2000');
      });

      it(`commits nothing if a body ${how} half way and the rest never comes`, async () => {
        const server = await proxy({
          'OPEN data': ({ query, response }) =>
            query.get('offset') === '0' ? cut(response, CSV.slice(0, 2000)) : response.destroy(),
        });
        await refuses(download(server, options), {
          code: 'CONNECTION',
          message: /a\.csv: stopped at byte 2000 of 4000/,
        });
        assert.deepEqual(scratch.list(), []);
      });
    }

    it('does not resume in another version of the same length', async () => {
      const server = await proxy({
        'OPEN data': ({ number, response, pass }) =>
          number === 1 ? response.end(CSV.slice(0, 2000)) : pass(),
        OPEN: async ({ number, pass }) => {
          if (number === 2) await folder.put('a.csv', CSV.toUpperCase());
          await pass();
        },
      });
      await refuses(download(server), { code: 'IO', message: /changed while it was read/ });
      assert.deepEqual(scratch.list(), []);
    });

    for (const [how, contents] of [
      ['replaced', CSV.toUpperCase()],
      ['emptied', ''],
    ]) {
      it(`gives no byte of a file ${how} between the status and the read`, async () => {
        const file = await storeOf(hdfs).open(`${folder.path}/a.csv`, context);
        await folder.put('a.csv', contents);
        await refuses(file.chunks[Symbol.asyncIterator]().next(), { message: /changed while it was read/ });
        await refuses(file.read(10, 20), { message: /changed while it was read/ });
      });
    }

    it('refuses a server that ignores the range', async () => {
      const { port } = await proxy({ 'OPEN data': ({ response }) => response.end(CSV) });
      const file = await storeOf({ ...hdfs, httpPort: port }).open(`${folder.path}/a.csv`, context);
      await refuses(file.read(10, 20), { code: 'IO', message: /more bytes/ });
    });

    it('lets go of a silent body when the file is closed', async () => {
      const server = await proxy({ 'OPEN data': ({ response }) => CUTS.stalls(response, 'row\n') });
      const file = await storeOf({ ...hdfs, httpPort: server.port }, { timeout: 0 }).open(
        `${folder.path}/a.csv`,
        context,
      );
      const reading = assert.rejects(bytesOf(file), { name: 'AbortError' });
      await until(() => server.callsOf('OPEN data').length > 0, 'the read has begun');
      await file.close();
      await reading;
      await until(() => server.callsOf('OPEN data')[0].request.socket.destroyed, 'the connection is closed');
    });
  });

  describe('in a write', () => {
    const upload = ({ root }, options, rest) =>
      copy(scratch.write('in.csv', CSV), `${root}${folder.path}/a.csv`, { out: options, ...rest });

    const FAILURES = {
      'a 500 after the redirect': [
        {
          'CREATE data': async ({ ask, response }) =>
            (await ask()).resume() && response.writeHead(500).end('oops'),
        },
        /HTTP status 500/,
      ],
      'a refusal before the body has been read': [
        {
          'CREATE data': ({ response }) =>
            remoteException(response, 403, 'DSQuotaExceededException', 'over quota\n\tat x'),
        },
        /a\.csv: over quota \(DSQuotaExceededException\)$/,
      ],
      'a 201 for fewer bytes than were sent': [
        {
          'CREATE data': async ({ request, response }) => {
            await folder.put(
              /\.windlass[^?]*/.exec(request.url)[0],
              (await buffer(request)).subarray(0, 2000),
            );
            response.writeHead(201).end();
          },
        },
        /kept 2000 of the 4000 bytes/,
      ],
      'a silent DataNode': [{ 'CREATE data': () => {} }, /silent for 1 s/, { timeout: 1 }],
      'a rename that answers false': [
        { RENAME: ({ response }) => response.end('{"boolean":false}') },
        /refused the rename/,
      ],
      'a rename that never arrives': [{ RENAME: ({ response }) => response.destroy() }, /socket hang up/],
      "a rename that a gateway's page answers": [
        { RENAME: ({ response }) => response.end('<html>') },
        /not that of WebHDFS/,
      ],
    };

    for (const [title, [faults, message, options]] of Object.entries(FAILURES)) {
      it(`leaves nothing after ${title}`, async () => {
        await refuses(upload(await proxy(faults), options), { code: /^(?:IO|CONNECTION)$/, message });
        assert.deepEqual(await folder.names(), []);
      });
    }

    const loseAnswer = async ({ ask, response }) => (await ask()).resume() && response.destroy();

    it('finds out that an unanswered rename took place', async () => {
      await folder.put('a.csv', 'old');
      await upload(await proxy({ RENAME: loseAnswer }));
      assert.equal(String(await folder.get('a.csv')), CSV);
    });

    it('says that the outcome is unknown if the server then stays away', async () => {
      const server = await proxy({
        RENAME: async ({ ask }) => (await ask()).resume() && server.server.close().closeAllConnections(),
      });
      await refuses(upload(server), {
        code: 'COMMIT_UNKNOWN',
        message: /cannot tell whether the new file is at/,
      });
    });

    it('can be cancelled while the DataNode is silent', async () => {
      const controller = new AbortController();
      const server = await proxy({ 'CREATE data': () => controller.abort() });
      await refuses(upload(server, { timeout: 0 }, { signal: controller.signal }), { code: 'ABORTED' });
      assert.deepEqual(await folder.names(), []);
    });

    it('moves a set although renames or their answers are lost', async () => {
      const names = ['a', 'b', 'c'];
      const { port } = await proxy({
        RENAME: (call) =>
          call.number === 1 ? loseAnswer(call) : call.number === 2 ? call.response.destroy() : call.pass(),
      });
      const store = storeOf({ ...hdfs, httpPort: port });
      await store.writeEach(`${folder.path}/from`, newFiles(names), context);
      await store.moveEach(`${folder.path}/from`, `${folder.path}/to`, names, context);
      assert.deepEqual(await folder.names(), ['to/a', 'to/b', 'to/c']);
    });

    it('stops a set at the first file that fails', async () => {
      const server = await proxy({
        'CREATE data': ({ response }) => remoteException(response, 403, 'IOException', 'full'),
      });
      const names = Array.from({ length: 100 }, (_, index) => String(index));
      const writing = storeOf({ ...hdfs, httpPort: server.port }).writeEach(
        folder.path,
        newFiles(names),
        context,
      );
      await refuses(writing, { code: 'IO', message: /\/\d: full/ });
      assert.ok(server.callsOf('CREATE').length <= 8);
    });
  });
});
