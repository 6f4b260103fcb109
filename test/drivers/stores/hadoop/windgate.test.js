import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { until } from '../../../support/assertions.js';
import { assertSucceeded } from '../../../support/processes.js';
import { describeSsh, hadoopFolder, webhdfsFolder } from '../../../support/stores.js';
import { assertRefused, file, gate, HEADER, PARCELS, PROVIDERS, useSite } from '../../../windgate/site.js';
import { program, RELAYING, wrapped } from './support.js';

const hadoop = (paths) => ['hadoop', { file: paths }];
const ROWS = PARCELS.slice(HEADER.length);

describe("WindGate's Hadoop resource on a file: base path", () => {
  const site = useSite();
  const profile = (keys) =>
    site.profile({ 'resource.hadoop.basePath': `file://${site.scratch.path('w[1]')}`, ...keys });
  const exported = (paths, options) => site.process(gate('p', hadoop(paths), file('out.csv')), options);
  const copy = (...args) => site.windlass('copy', '--profile', 'main', ...args);
  beforeEach(() => profile());

  it('imports without Hadoop, under the class of the script, and removes a stale checksum [long]', async () => {
    site.write('w[1]/a b/.{x}*.crc', 'stale');
    assertSucceeded(await site.process(gate('p', file('in.csv'), hadoop('${to}/{x}*')), { args: 'to=a b' }));
    assert.deepEqual(site.list('w[1]/a b'), ['{x}*']);
    assert.match(site.read('w[1]/a b/{x}*'), /^`AF@.{5}org\.acme\.dmdl\.model\.Parcel/s);
    assertSucceeded(await exported(String.raw`a?b/\\{x}\\*`));
    assert.equal(site.read('data/out.csv'), PARCELS);
  });

  it('exports each glob in turn, and warns of one with no match [long]', async () => {
    site.write('data/one.csv', `${HEADER}9,last,\r\n`);
    assertSucceeded(
      await site.process(
        gate('p', file('in.csv'), hadoop('z/part-0')) + gate('q', file('one.csv'), hadoop('a')),
      ),
    );
    site.write('w[1]/z/.part-0.crc', 'hidden');
    const result = await exported(String.raw`z/*\n none-*  ${site.scratch.folder}/w*/a`);
    assertSucceeded(result);
    assert.match(result.stderr, /no file matches \S+none-\*/);
    assert.equal(site.read('data/out.csv'), `${HEADER}${ROWS}9,last,\r\n`);
  });

  it('keeps white space in a batch argument, and in its default, within one of several paths [long]', async () => {
    assertSucceeded(await site.process(gate('p', file('in.csv'), hadoop('${to-a b}'))));
    assertSucceeded(await exported('${from} ${other-a b}', { args: 'from=a *' }));
    assert.equal(site.read('data/out.csv'), PARCELS + ROWS);
  });

  it('takes no match at all for an error, unless the profile allows it [long]', async () => {
    site.write('data/out.csv', 'old');
    assertRefused(await exported('none-*'), /no file matches \S+none-\*; if that is allowed, .*optional/);
    assert.equal(site.read('data/out.csv'), 'old');
    profile({ 'resource.hadoop.optional': 'true' });
    const result = await exported('none');
    assertSucceeded(result);
    assert.match(result.stderr, /WARN.*no file matches/);
    assert.equal(site.read('data/out.csv'), HEADER);
  });

  for (const [glob, expected] of [
    ['?.csv', '1 a b c'],
    ['[a-b].csv', 'a b'],
    ['[^a-b].csv', '1 c'],
    ['[!1].csv', 'a b c'],
    ['{c,{a,d/*}}.csv', 'a c d/e'],
    ['{a,[ab]}.csv', 'a b'],
    ['*/*.csv', 'd/e'],
    [String.raw`x\*(.csv`, 'x*('],
  ]) {
    it(`reads ${glob} as Hadoop does [long]`, async () => {
      for (const name of ['b', 'a', 'c', '1', 'd/e', 'x*(', 'xy('])
        site.write(`w[1]/${name}.csv`, `name\n${name}\n`);
      const { stdout, stderr } = await copy(`@hadoop/${glob}`, '-');
      assert.equal(stdout.trim().replaceAll('\n', ' '), `name ${expected}`, stderr);
    });
  }

  for (const [title, script, message, args] of [
    ['two paths in a drain', gate('p', file('in.csv'), hadoop('a b')), /p\.drain\.file must be one path/],
    ['a path that climbs out', gate('p', file('in.csv'), hadoop('${a}')), /not inside/, 'a=../x'],
    ['an argument that empties a path', gate('p', hadoop('${a} c'), file('o')), /leaves a path empty/, 'a='],
    ['an open brace', gate('p', hadoop('{a,b'), file('o')), /has a \{ that is not closed/],
    ['a matching folder', gate('p', hadoop('*'), file('o')), /folder: it is a folder/],
    ['two file systems', gate('p', hadoop('a hdfs:///b'), file('o')), /cannot read both/],
    [
      'two drains on one file',
      gate('p', file('in.csv'), hadoop('a')) + gate('q', file('in.csv'), hadoop('./a')),
      /would undo/,
    ],
  ]) {
    it(`refuses ${title} [long]`, async () => {
      site.write('w[1]/folder/a', '');
      assertRefused(await site.process(script, { args }), message);
    });
  }

  it('takes the name of a local file as it is [long]', async () => {
    assertSucceeded(await site.process(gate('p', file('in.csv'), file('{id}*.csv'))));
    assert.equal(site.read('data/{id}*.csv'), PARCELS);
  });
});

describeSsh("WindGate's Hadoop resource on HDFS", function (hdfs, sshd) {
  this.timeout(120_000);
  const site = useSite();

  async function assertRoundTrip(folder, prefix, env) {
    assertSucceeded(await site.process(gate('p', file('in.csv'), hadoop(`${prefix}work/小包-0`)), { env }));
    assert.deepEqual(await folder.names(), ['work/小包-0']);
    assertSucceeded(
      await site.process(gate('p', hadoop(`${prefix}work/小包-* ${prefix}work/*0`), file('out.csv')), {
        env,
      }),
    );
    assert.equal(site.read('data/out.csv'), PARCELS + ROWS);
  }

  it('imports and exports by the hadoop command', async () => {
    const folder = hadoopFolder(hdfs);
    site.profile({ 'resource.hadoop.basePath': folder.location });
    await assertRoundTrip(folder, '', { HADOOP_CMD: hdfs.hadoop });
  });

  const NAMES = ['a', 'b', 'c'];
  const IMPORTS = NAMES.map((name) => gate(name, file('in.csv'), hadoop(`${name}/part-0`))).join('');
  const EXPORTS = NAMES.map((name) => gate(name, hadoop(`${name}/part-*`), file(`${name}.csv`))).join('');

  for (const [title, folderOf, keys, starts] of [
    ['starts hadoop once for each direction', hadoopFolder, {}, 1],
    ['starts hadoop once for processes that run together', hadoopFolder, { 'core.maxProcesses': 4 }, 1],
    ['serves a WebHDFS base path without hadoop', webhdfsFolder, {}, 0],
    [
      'leaves WebHDFS to hadoop if the profile says so',
      webhdfsFolder,
      { 'resource.hadoop.useCommand': true },
      1,
    ],
  ]) {
    it(title, async () => {
      const folder = folderOf(hdfs);
      const { env, calls } = wrapped(site.scratch, hdfs, RELAYING);
      site.profile({ 'resource.hadoop.basePath': folder.location, ...keys });
      assertSucceeded(await site.process(IMPORTS, { env }));
      assert.deepEqual(
        [await folder.names(), calls().length],
        [NAMES.map((name) => `${name}/part-0`), starts],
      );
      assertSucceeded(await site.process(EXPORTS, { env }));
      assert.equal(calls().length, 2 * starts);
      for (const name of NAMES) assert.equal(site.read(`data/${name}.csv`), PARCELS);
    });
  }

  it('has finalize remove what a killed run left there', async () => {
    const folder = hadoopFolder(hdfs);
    site.profile({
      'resource.hadoop.basePath': folder.location,
      'resource.hadoop.env.HADOOP_CMD': hdfs.hadoop,
    });
    await folder.put('out', 'old');
    const { child, ended } = await site.startSlow(
      {},
      hadoop('out'),
      async () => (await folder.names()).length > 1,
    );
    child.kill('SIGKILL');
    await ended;
    await until(async () => (await folder.names())[0].endsWith('.tmp'), 'the upload has ended');
    assertSucceeded(await site.finalize('e1'));
    assert.deepEqual([await folder.names(), String(await folder.get('out'))], [['out'], 'old']);
    assert.deepEqual(site.sessionFiles(), []);
  });

  it('imports, exports and copies over SSH', async () => {
    const folder = hadoopFolder(hdfs);
    site.write('.ssh/known_hosts', readFileSync(sshd.knownHosts));
    program(site.scratch, 'bridge/conf/env.sh', 'export HADOOP_CMD=$LAUNCHER');
    const { user, host, port, privateKey, passPhrase } = sshd;
    const keys = {
      user,
      host,
      port,
      privateKey,
      passPhrase,
      target: site.scratch.path('bridge'),
      'env.LAUNCHER': hdfs.hadoop,
    };
    site.profile({
      'resource.hadoop': PROVIDERS.hadoop.replace('HadoopFs', 'jsch.JschHadoopFs'),
      ...Object.fromEntries(Object.entries(keys).map(([key, value]) => [`resource.hadoop.${key}`, value])),
    });
    await assertRoundTrip(folder, `${folder.path}/`);
    const model = 'asakusa/windgate/dmdl/models.dmdl#parcel';
    const copied = await site.windlass(
      'copy',
      '--profile',
      'main',
      '--model',
      model,
      `@hadoop/${folder.path}/work/小包-0`,
      '-',
    );
    assert.equal(copied.stdout, PARCELS, copied.stderr);
  });
});
