import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { basename } from 'node:path';
import { hadoopStore } from '../../../../dist/drivers/stores/hadoop/store.js';
import { refuses, until } from '../../../support/assertions.js';
import { useScratch } from '../../../support/scratch.js';
import { describeHdfs, hadoopFolder } from '../../../support/stores.js';
import { chunksOf, context, listedIn, put, readEach, storeOf, wrapped } from './support.js';

const ODD = `-a'b"$(x)\`y\` *?[z]{1,2}\\ %20#日本 `;

describeHdfs('the hadoop command', function (hdfs) {
  this.timeout(180_000);
  const scratch = useScratch();
  const text = async (folder, name) => String(await folder.get(name));

  /** Asakusa's folder of jars, which no launcher gives a locale. */
  function embedded() {
    const launcher = readFileSync(hdfs.hadoop, 'utf8');
    const [conf, ...jars] = /-cp '([^']+)'/.exec(launcher)[1].split(':');
    mkdirSync(scratch.path('hadoop/lib'), { recursive: true });
    symlinkSync(conf, scratch.path('hadoop/conf'));
    for (const jar of jars) symlinkSync(jar, scratch.path(`hadoop/lib/${basename(jar)}`));
    return {
      ASAKUSA_HOME: scratch.folder,
      JAVA_OPTS: '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC',
      JAVA_CMD: /exec '([^']+)'/.exec(launcher)[1],
    };
  }

  it("keeps an odd path as it is, on Asakusa's embedded Hadoop under the C locale", async () => {
    const { path } = hadoopFolder(hdfs);
    const TMPDIR = scratch.path('temporary 100%');
    mkdirSync(TMPDIR);
    const store = hadoopStore('hdfs://', { env: { ...embedded(), LC_ALL: 'C', LANG: 'C', TMPDIR } });
    const folder = `${ODD}${path}`;
    await put(store, `${folder}/${ODD}`, chunksOf('new'));
    const entries = await store.list(folder, { depth: Infinity }, context);
    assert.deepEqual(
      entries.map(({ name, size }) => [name, size]),
      [[ODD, 3]],
    );
    assert.equal(String(await readEach(store, [await listedIn(store, folder, ODD)])), 'new');
    assert.deepEqual(readdirSync(TMPDIR), []);
  });

  it('writes, moves and reads many files in a few JVMs', async () => {
    const folder = hadoopFolder(hdfs);
    const { env, calls } = wrapped(scratch, hdfs);
    const store = storeOf(folder, { env });
    const files = new Map([
      ['large', randomBytes(17 * 1024 * 1024)],
      ['empty', Buffer.alloc(0)],
      ...Array.from({ length: 26 }, (_, at) => [`new/${at}/${ODD}`, Buffer.from(`${at}\n`)]),
      ...Array.from({ length: 6 }, (_, at) => [`old ${at}/part`, Buffer.from(`new ${at}`)]),
    ]);
    for (let at = 0; at < 6; at++) await folder.put(`old ${at}/part`, 'old');
    await folder.put('old 0/kept', 'kept');
    async function* newFiles() {
      for (const [name, bytes] of files) yield { name, chunks: chunksOf(bytes) };
    }

    await store.writeEach(`${folder.path}/_staged`, newFiles(), context);
    await store.moveEach(`${folder.path}/_staged`, folder.path, [...files.keys()], context);
    const listed = [...files].map(([name, { length }]) => ({ path: `${folder.path}/${name}`, size: length }));
    assert.deepEqual(await readEach(store, listed), [...files.values()]);
    assert.deepEqual(await folder.names(), [...files.keys(), 'old 0/kept'].map(String).toSorted());
    assert.equal(calls().join(' '), 'put put put put put ls ls ls mv cp rm libjars cat');
  });

  describe('in reading', () => {
    async function twoFiles(faults, ...sizes) {
      const folder = hadoopFolder(hdfs);
      await Promise.all([folder.put('0', 'first'), folder.put('1', 'second')]);
      const files = sizes.map((size, at) => ({ path: `${folder.path}/${at}`, size }));
      return readEach(storeOf(folder, { env: wrapped(scratch, hdfs, faults).env }), files);
    }

    it("leaves out a launcher's own output", async () => {
      assert.equal(String(await twoFiles({ cat: 'echo Hello; real "$@"; echo Bye' }, 5, 6)), 'first,second');
    });
    it('refuses sizes that have changed, though their sum has not', () =>
      refuses(twoFiles({}, 6, 5), { code: 'IO', message: /\/0: its size has changed/ }));
    it('refuses an empty file that has gone', () =>
      refuses(twoFiles({}, 5, 6, 0), { code: 'IO', message: /\/2: .*No such file/ }));
    it('refuses the output of a command that was killed', () =>
      refuses(twoFiles({ cat: 'real "$@"; kill -9 $$' }, 5, 6), {
        code: 'IO',
        message: /ended by signal 9/,
      }));
  });

  describe('in writing', () => {
    async function overOld(faults, chunks, own) {
      const folder = hadoopFolder(hdfs);
      await folder.put('out', 'old');
      const store = storeOf(folder, { env: wrapped(scratch, hdfs, faults).env });
      return { folder, store, writing: put(store, `${folder.path}/out`, chunks(folder), own) };
    }

    async function assertUnchanged(folder) {
      assert.deepEqual([await folder.names(), await text(folder, 'out')], [['out'], 'old']);
    }

    it('publishes nothing that arrived short', async () => {
      const { folder, writing } = await overOld({ put: 'cut -c 1-2 | real "$@"' }, () => chunksOf('whole\n'));
      await refuses(writing, { code: 'IO', message: /6 bytes were sent, but Hadoop kept 3/ });
      await assertUnchanged(folder);
    });

    it('publishes nothing that was cancelled', async () => {
      const canceller = new AbortController();
      async function* cancelled(folder) {
        yield Buffer.from('half');
        await until(async () => (await folder.names()).length > 1, 'the upload has begun');
        canceller.abort();
      }
      const { folder, writing } = await overOld({}, cancelled, { ...context, signal: canceller.signal });
      await assert.rejects(writing, { name: 'AbortError' });
      await assertUnchanged(folder);
    });

    it('keeps the new contents, and says where, if the rename fails after the removal', async () => {
      const fault = 'echo "mv: Name node is in safe mode." >&2; exit 1';
      const { folder, writing } = await overOld({ mv: fault }, () => chunksOf('new'));
      await refuses(writing, {
        code: 'COMMIT_UNKNOWN',
        message: /safe mode.*new contents in .*\.tmp; run again/,
      });
      const [staged, ...others] = await folder.names();
      assert.deepEqual([await text(folder, staged), others], ['new', []]);
    });

    it("gives Hadoop's cause for a refusal", async () => {
      const folder = hadoopFolder(hdfs);
      const store = storeOf(folder, { env: { HADOOP_USER_NAME: 'stranger' } });
      await refuses(put(store, `${folder.path}/out`, chunksOf(randomBytes(4_000_000))), {
        code: 'IO',
        message: /^cannot write hdfs:.*\/out: Permission denied: user=stranger/,
      });
    });
  });

  it('refuses to list a name with a line break', async () => {
    const folder = hadoopFolder(hdfs);
    await folder.put('a\nb.csv', '');
    await refuses(
      storeOf(folder, { env: wrapped(scratch, hdfs).env }).list(folder.path, { depth: 1 }, context),
      { message: /has a line break/ },
    );
  });

  it('gives up on a NameNode that is silent, as on a failure that may pass', async () => {
    const server = createServer((socket) => socket.resume().on('error', () => {}));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const options = { env: { HADOOP_CMD: hdfs.hadoop }, timeout: 0.2 };
    const opening = hadoopStore(`hdfs://127.0.0.1:${server.address().port}`, options).open('/a', context);
    await refuses(
      opening.finally(() => server.close()),
      { failure: 'lost', message: /timeout/ },
    );
  });
});
