import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { refuses, until } from '../../../support/assertions.js';
import { useScratch } from '../../../support/scratch.js';
import { describeHdfs, hadoopFolder } from '../../../support/stores.js';
import { chunksOf, context, listedIn, put, readEach, RELAYING, storeOf, wrapped } from './support.js';

const CHANGED = { code: 'IO', failure: 'busy', message: /changed|removed/ };

describeHdfs("the hadoop command's relay", function (hdfs) {
  this.timeout(180_000);
  const scratch = useScratch();
  const ended = new AbortController();
  const keepUntil = ended.signal;
  after(() => ended.abort());
  const kept = (folder) => storeOf(folder, { keepUntil });

  it('writes, replaces, lists and reads in one JVM, whatever the launcher prints', async () => {
    const folder = hadoopFolder(hdfs);
    const { env, calls } = wrapped(scratch, hdfs, { libjars: `echo Hello; ${RELAYING.libjars}` });
    const store = storeOf(folder, { env, keepUntil });
    const name = `-a'b"$(x) *?[z]{1,2}\\ %20#日本 `;
    const parts = Array.from({ length: 9 }, () => randomBytes(700_000));
    await put(store, `${folder.path}/${name}`, chunksOf('old'));
    await put(store, `${folder.path}/${name}`, chunksOf(...parts));
    const [read] = await readEach(store, [await listedIn(store, folder.path, name)]);
    assert.ok(read.equals(Buffer.concat(parts)));
    assert.deepEqual([await folder.names(), calls()], [[name], ['libjars']]);
  });

  it('notices a file that is replaced by one of the same size', async () => {
    const folder = hadoopFolder(hdfs);
    const store = kept(folder);
    await folder.put('in', 'one');
    const listed = await listedIn(store, folder.path, 'in');
    const file = await store.open(listed.path, context);
    assert.deepEqual([String(await buffer(file.chunks)), file.version], ['one', listed.version]);
    await file.close();
    await file.checkUnchanged();
    await folder.put('in', 'two');
    await refuses(file.checkUnchanged(), CHANGED);
    await refuses(readEach(store, [listed]), CHANGED);
    await refuses(readEach(store, [{ ...listed, path: `${folder.path}/gone` }]), CHANGED);
  });

  it("makes a private file, and keeps a replaced file's permissions", async () => {
    const folder = hadoopFolder(hdfs);
    const path = `${folder.path}/out`;
    await put(kept(folder), path, chunksOf('first'), context, { isPrivate: true });
    await put(kept(folder), path, chunksOf('second'));
    const url = `http://${hdfs.host}:${hdfs.httpPort}/webhdfs/v1${path}?op=GETFILESTATUS&user.name=${hdfs.user}`;
    assert.equal((await (await fetch(url)).json()).FileStatus.permission, '600');
  });

  it('leaves the old file after a cancellation', async () => {
    const folder = hadoopFolder(hdfs);
    await folder.put('out', 'old');
    const canceller = new AbortController();
    async function* cancelled() {
      yield Buffer.from('half');
      canceller.abort();
    }
    const own = { ...context, signal: canceller.signal };
    await assert.rejects(put(kept(folder), `${folder.path}/out`, cancelled(), own), { name: 'AbortError' });
    assert.deepEqual([await folder.names(), String(await folder.get('out'))], [['out'], 'old']);
  });

  it('publishes nothing once its JVM has died, and starts another', async () => {
    const folder = hadoopFolder(hdfs);
    await folder.put('out', 'old');
    const pid = scratch.path('pid');
    const { env, calls } = wrapped(scratch, hdfs, { libjars: `echo $$ >${pid}; exec ${hdfs.hadoop} "$@"` });
    const store = storeOf(folder, { env, keepUntil });
    async function* killing() {
      yield Buffer.from('half');
      const own = Number(scratch.read('pid'));
      process.kill(own, 'SIGKILL');
      await until(() => !existsSync(`/proc/${own}`), 'the JVM has ended');
    }
    await refuses(put(store, `${folder.path}/out`, killing()), { code: 'IO', message: /ended by signal 9/ });
    const [read] = await readEach(store, [await listedIn(store, folder.path, 'out')]);
    assert.deepEqual([String(read), calls().length], ['old', 2]);
  });

  it('is compiled from the source beside it', function () {
    const launcher = readFileSync(hdfs.hadoop, 'utf8');
    const javac = `${/exec '([^']+)'/.exec(launcher)[1]}c`;
    if (!existsSync(javac)) this.skip();
    const base = fileURLToPath(new URL('../../../../windgate/relay/WindlassRelay', import.meta.url));
    const flags = ['--release', '8', '-g:none', '-proc:none', '-cp', /-cp '([^']+)'/.exec(launcher)[1]];
    execFileSync(javac, [...flags, '-d', scratch.folder, `${base}.java`], { stdio: 'pipe' });
    assert.ok(readFileSync(scratch.path('WindlassRelay.class')).equals(readFileSync(`${base}.class`)));
  });
});
