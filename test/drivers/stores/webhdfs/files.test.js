import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import { promisify } from 'node:util';
import WebHDFS from 'webhdfs';
import { copy } from 'windlass';
import { temporaryPathFor } from '../../../../dist/lib/core/contracts/temporary-names.js';
import { refuses, until } from '../../../support/assertions.js';
import { assertSucceeded, runCopy, startCopy } from '../../../support/processes.js';
import { useScratch } from '../../../support/scratch.js';
import { describeHdfs, webhdfsFolder } from '../../../support/stores.js';
import { bytesOf, chunksOf, context, get, hadoopFs, newFiles, put, storeOf, useServers } from './support.js';

const CSV = 'id,name\n1,表\n2,"a,b"\n';

const ODD_NAMES = [
  'a b.csv',
  'a+b.csv',
  'a%20b.csv',
  'a%2Fb.csv',
  'a/b.csv',
  '100%',
  '%2e%2e/x',
  'day=2024-01-05 10%3A00/part+0.csv',
  'caf\u00e9',
  'cafe\u0301',
  'e\u0301/\uf900',
  '日本語😀',
  'q?x=1&y#z;w',
  '[a]{b}*',
  'back\\slash',
  `'"<>|^\`$!,@~`,
  ' edges ',
  'tab\tand\nline',
];

describeHdfs('WebHDFS files', (hdfs) => {
  const scratch = useScratch();
  const { proxy } = useServers(hdfs);
  const store = storeOf(hdfs);
  let folder;
  beforeEach(() => (folder = webhdfsFolder(hdfs)));

  it('agrees with hadoop fs and the webhdfs package, in both directions', async () => {
    const peer = WebHDFS.createClient({ user: hdfs.user, host: hdfs.host, port: hdfs.httpPort });
    await copy(scratch.write('in.csv', CSV), `${folder.location}/ours.csv`);
    assert.equal(await hadoopFs(hdfs, '-cat', `${folder.path}/ours.csv`), CSV);
    assert.equal(String(await promisify(peer.readFile).call(peer, `${folder.path}/ours.csv`)), CSV);

    await hadoopFs(hdfs, '-put', scratch.path('in.csv'), `${folder.path}/50%+shell.csv`);
    await promisify(peer.writeFile).call(peer, `${folder.path}/package.csv`, Buffer.from(CSV));
    for (const name of ['50%+shell.csv', 'package.csv']) {
      await copy(`${folder.location}/${name}`, scratch.path('out.csv'));
      assert.equal(scratch.read('out.csv'), CSV);
    }
  });

  it('writes to a path with a partition, a plus sign, a space and kanji', async () => {
    await copy(scratch.write('in.csv', CSV), `${folder.location}/day=2024-01-05/a+b 表.csv`);
    assert.deepEqual(await folder.names(), ['day=2024-01-05/a+b 表.csv']);
    assert.equal(await hadoopFs(hdfs, '-cat', `${folder.path}/day=2024-01-05/a+b 表.csv`), CSV);
  });

  for (const [way, writeAll] of Object.entries({
    'one by one': async () => {
      for (const name of ODD_NAMES) await put(store, `${folder.path}/${name}`, name);
    },
    'as a set': async () => {
      await store.writeEach(`${folder.path}%41`, newFiles(ODD_NAMES), context);
      await store.moveEach(`${folder.path}%41`, folder.path, ODD_NAMES, context);
    },
  })) {
    it(`keeps odd names apart and exact, written ${way}`, async () => {
      await writeAll();
      assert.deepEqual(await folder.names(), ODD_NAMES.toSorted());
      for (const name of ODD_NAMES) assert.equal(await get(store, `${folder.path}/${name}`), name);
      await store.removeEach([`${folder.path}/a%2Fb.csv`, `${folder.path}/a+b.csv`], context);
      assert.deepEqual(
        await folder.names(),
        ODD_NAMES.filter((name) => !/^a(%2F|\+)b/.test(name)).toSorted(),
      );
    });
  }

  it('refuses % and + where the NameNode decodes paths twice', async () => {
    await folder.put('a b', 'another file');
    const { port } = await proxy({
      any: ({ request, pass }) =>
        pass(request.url.replace(/^[^?]*/, (path) => path.replaceAll('%2B', '%20').replaceAll('%25', '%'))),
    });
    const twice = storeOf({ ...hdfs, httpPort: port });
    const expected = { code: 'IO', message: /misreads % and \+ in a path; use hdfs:/ };
    for (const path of [`${folder.path}/a%20b`, `${folder.path}/a+b`]) {
      await refuses(get(twice, path), expected);
      await refuses(put(twice, path, 'x'), expected);
      await refuses(twice.removeEach([path], context), expected);
    }
    assert.equal(await get(twice, `${folder.path}/a b`), 'another file');
  });

  it('refuses a fragile name where the server has no paths by number', async () => {
    await put(store, `${folder.path}/a%20b`, 'x');
    const { port } = await proxy({
      any: ({ request, pass }) => pass(request.url.replace('.reserved', 'none')),
    });
    await refuses(get(storeOf({ ...hdfs, httpPort: port }), `${folder.path}/a%20b`), {
      message: /may misread this path/,
    });
  });

  it('refuses names that HDFS does not allow', async () => {
    for (const [name, message] of [
      ['10:00.csv', /has a colon/],
      ['a/../b', /has a part "\.\."/],
      ['\ud800', /not valid Unicode/],
    ]) {
      assert.match(store.refusalOf(`/${name}`), message);
      await refuses(put(store, `${folder.path}/${name}`, 'x'), { code: 'USAGE', message });
      await refuses(store.writeEach(folder.path, newFiles([name]), context), { code: 'USAGE', message });
    }
    assert.deepEqual(await folder.names(), []);
  });

  it('finds what is in the way before any byte is sent', async () => {
    await folder.put('folder/file', 'x');
    const guest = storeOf({ ...hdfs, user: 'guest' });
    await refuses(store.create(`${folder.path}/folder`, context), { code: 'IO', message: /it is a folder$/ });
    await refuses(store.create(`${folder.path}/new/`, context), { code: 'IO', message: /it is a folder$/ });
    for (const who of [store, guest])
      await refuses(who.create(`${folder.path}/folder/file/a/b`, context), {
        message: /folder\/file is a file/,
      });
    await refuses(guest.create(`${folder.path}/new/a`, context), {
      code: 'IO',
      message: /Permission denied: user=guest/,
    });
  });

  it('makes plain files, and keeps the permissions of one that it replaces', async () => {
    const peer = WebHDFS.createClient({ user: hdfs.user, host: hdfs.host, port: hdfs.httpPort });
    const permissionOf = async (path) => (await promisify(peer.stat).call(peer, path)).permission;
    const path = `${folder.path}/a`;
    await put(store, path, 'old');
    assert.deepEqual([await permissionOf(folder.path), await permissionOf(path)], ['755', '644']);
    await promisify(peer.chmod).call(peer, path, '600');
    await put(store, path, 'new');
    assert.equal(await permissionOf(path), '600');
    await refuses(get(storeOf({ ...hdfs, user: 'guest' }), path), {
      code: 'IO',
      message: /Permission denied/,
    });
  });

  it('points to the quota when a DataNode refuses a file, and leaves nothing', async () => {
    await folder.put('old', '');
    await promisify(execFile)(hdfs.hadoop, ['dfsadmin', '-setSpaceQuota', '1m', folder.path]);
    const parts = Array.from({ length: 50 }, () => Buffer.alloc(500_000));
    await refuses(put(store, `${folder.path}/a`, ...parts), { message: /quota/ });
    await refuses(put(store, `${folder.path}/a`, 'x'), { message: /quota/ });
    assert.deepEqual(await folder.names(), ['old']);
  });

  it('reads ranges of a large file', async () => {
    const bytes = randomBytes(5_000_000);
    await put(store, `${folder.path}/a`, bytes.subarray(0, 3_000_000), '', bytes.subarray(3_000_000));
    const file = await store.open(`${folder.path}/a`, context);
    for (const [start, end] of [
      [0, 1],
      [4_999_992, 5_000_000],
      [1000, 2_000_000],
      [5_000_000, 5_000_000],
    ])
      assert.ok((await file.read(start, end)).equals(bytes.subarray(start, end)));
    assert.ok((await bytesOf(file)).equals(bytes));
  });

  it('clears what a killed run left, but not the work of a live one', async () => {
    const { child, ended } = await startCopy(
      [`${folder.location}/a.csv`],
      scratch,
      `id\n${'1\n'.repeat(1_000_000)}`,
    );
    await until(async () => (await folder.names()).length === 1, 'the upload has begun');
    child.kill('SIGKILL');
    await ended;
    const live = posix.basename(temporaryPathFor(`${folder.path}/a.csv`));
    await folder.put(live, 'x');
    assertSucceeded(await runCopy([scratch.write('in.csv', CSV), `${folder.location}/a.csv`], scratch));
    assert.deepEqual(await folder.names(), [live, 'a.csv']);
  });

  it('writes large and small files of a set in turn, over few connections to the NameNode', async () => {
    const names = Array.from({ length: 60 }, (_, index) => `${index % 7}/${index}`);
    const contentsOf = (name) => name.repeat(name.endsWith('/30') ? 600_000 : 1);
    const { port, server, calls } = await proxy();
    let connections = 0;
    server.on('connection', () => connections++);
    await storeOf({ ...hdfs, httpPort: port }).writeEach(folder.path, newFiles(names, contentsOf), context);
    assert.ok(connections <= 20, `${connections} connections served ${calls.length} requests`);
    assert.deepEqual(await folder.names(), names.toSorted());
    for (const name of ['2/30', '3/31']) assert.equal(String(await folder.get(name)), contentsOf(name));
  });

  it("passes on the source's own error, and leaves nothing", async () => {
    const failure = new Error('the source broke');
    const file = await store.create(`${folder.path}/a`, context);
    async function* failing() {
      yield* chunksOf('x');
      throw failure;
    }
    await assert.rejects(file.write(failing()), (error) => error === failure);
    await file.discard();
    assert.deepEqual(await folder.names(), []);
  });
});
