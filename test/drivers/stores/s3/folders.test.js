import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { copyObject } from '../../../../dist/drivers/stores/s3/copy-object.js';
import { listKeys } from '../../../../dist/drivers/stores/s3/listing.js';
import { refuses } from '../../../support/assertions.js';
import { describeS3 } from '../../../support/stores.js';
import { allOf, answerError, chunksOf, MIB, useS3 } from './support.js';

const ODD_NAMES = [
  'a+b',
  'a b',
  ' edge ',
  '%41',
  '100%',
  '日本 語/😀.csv',
  'a&b<c>"\'',
  'q?x=1#y',
  'true',
  '007',
];

async function* filesOf(names, contentsOf = (name) => Buffer.from(name)) {
  for (const name of names) yield { name, chunks: chunksOf(contentsOf(name)) };
}

describeS3('folders on S3', (minio) => {
  const s3 = useS3(minio);
  let store;

  beforeEach(async () => (store = await s3.store()));

  async function listed(reach) {
    const entries = await store.list(s3.folder.path, reach, s3.context);
    return entries.map(({ name, isFolder }) => (isFolder ? `${name}/` : String(name))).toSorted();
  }

  it('writes, lists, reads, moves and removes odd names exactly [long]', async () => {
    await store.writeEach(s3.path('fr om+'), filesOf(ODD_NAMES), s3.context);
    await store.moveEach(s3.path('fr om+'), s3.folder.path, ODD_NAMES, s3.context);
    assert.deepEqual(await s3.folder.names(), ODD_NAMES.toSorted());
    for (const depth of [2, Infinity])
      assert.deepEqual(await listed({ depth }), [...ODD_NAMES, '日本 語/'].toSorted());
    for (const name of ODD_NAMES)
      assert.equal(String(await allOf((await store.open(s3.path(name), s3.context)).chunks)), name);
    await store.removeEach([...ODD_NAMES, 'missing'].map(s3.path), s3.context);
    assert.deepEqual(await s3.folder.names(), []);
  });

  it("lists, reads and removes other programs' names with control characters", async () => {
    const name = 'a\u0001\tb';
    await s3.folder.put(name, 'x');
    assert.deepEqual(await listed({ depth: 1 }), [name]);
    assert.equal(String(await allOf((await store.open(s3.path(name), s3.context)).chunks)), 'x');
    await store.removeEach([s3.folder.path], s3.context);
    assert.deepEqual(await listed({ depth: 1 }), []);
  });

  it('refuses names that it could not keep, before any request', async () => {
    for (const name of ['a//b', './a', 'a/../b', 'a/', 'a\nb', '\ud800', 'あ'.repeat(340)]) {
      assert.ok(store.refusalOf(s3.path(name)), name);
      await refuses(store.create(s3.path(name), s3.context), { code: 'USAGE' });
      await refuses(store.writeEach(s3.folder.path, filesOf([name]), s3.context), { code: 'USAGE' });
    }
    await refuses(store.open(s3.path('a/../b'), s3.context), { code: 'USAGE' });
    await refuses(store.removeEach(['/'], s3.context), { code: 'UNSAFE' });
    assert.deepEqual(s3.requests, []);
  });

  it('makes folders of keys and markers, and lists no further than it must', async () => {
    for (const name of ['empty/', 'a/b/c', 'a/no/d', 'e']) await s3.folder.put(name, '');
    assert.deepEqual(await listed({ depth: 1 }), ['a/', 'e', 'empty/']);
    const entered = ['a/', 'a/b/', 'a/b/c', 'a/no/', 'e', 'empty/'];
    assert.deepEqual(await listed({ depth: 3, enters: (name) => name !== 'a/no' }), entered);
    assert.deepEqual(await listed({ depth: Infinity }), [...entered, 'a/no/d'].toSorted());
    assert.deepEqual(await store.list(s3.path('e'), { depth: 1 }, s3.context), []);
  });

  it('removes a folder, but not the names that only start like it', async () => {
    for (const name of ['a/empty/', 'a/b/c', 'a.csv', 'ab/c']) await s3.folder.put(name, '');
    await store.removeEach([s3.path('a')], s3.context);
    assert.deepEqual(await s3.folder.names(), ['a.csv', 'ab/c']);
  });

  it('lists and removes more than a page of files [long]', async () => {
    store = await s3.store(minio.options);
    const names = Array.from({ length: 1005 }, (_, number) => `f+${number}`).toSorted();
    await store.writeEach(s3.folder.path, filesOf(names), s3.context);
    assert.deepEqual(await listed({ depth: 1 }), names);
    await store.removeEach([s3.folder.path], s3.context);
    assert.deepEqual(await s3.folder.names(), []);
  });

  it("does not take another server's page for an empty folder", async () => {
    s3.fault = ({ response }) => Boolean(response.end('<html><body>Sign in</body></html>'));
    await refuses(listed({ depth: 1 }), { code: 'IO', message: /not a whole S3 listing/ });
  });

  it('reports a key that could not be removed', async () => {
    const error = `<Key>${s3.path('a').slice(1)}</Key><Code>AccessDenied</Code><Message>Access Denied</Message>`;
    s3.fault = ({ method, response }) =>
      method === 'POST' && Boolean(response.end(`<DeleteResult><Error>${error}</Error></DeleteResult>`));
    await refuses(store.removeEach([s3.path('a')], s3.context), {
      message: /^cannot remove .*\/a: Access Denied$/,
    });
  });

  it('keeps every file of a move that fails', async () => {
    await store.writeEach(s3.path('from'), filesOf(['a', 'b']), s3.context);
    s3.fault = ({ url, response }) => url.includes('/to/b') && !answerError(response, 403, 'AccessDenied');
    await refuses(store.moveEach(s3.path('from'), s3.path('to'), ['a', 'b'], s3.context), { code: 'IO' });
    assert.deepEqual(await s3.folder.names(), ['from/a', 'from/b', 'to/a']);
  });

  it('leaves no parts of a set that fails [long]', async () => {
    s3.fault = ({ method, url, response }) =>
      method === 'POST' && url.includes('uploadId=') && !answerError(response, 403, 'AccessDenied');
    const files = filesOf(['a', 'b'], () => Buffer.alloc(9 * MIB));
    await refuses(store.writeEach(s3.folder.path, files, s3.context), { code: 'IO' });
    assert.equal(await s3.unfinished(), 0);
  });

  it('copies a file in parts when it is too long for one request', async () => {
    const bytes = randomBytes(10 * MIB + 1);
    await s3.folder.put('long', bytes);
    const [source] = await listKeys(store.bucket, s3.path('long').slice(1), s3.context.signal);
    await copyObject(store.bucket, source, s3.path('copy').slice(1), s3.context, 5 * MIB);
    assert.ok(bytes.equals(await s3.folder.get('copy')));
    assert.equal(s3.requests.filter(({ headers }) => headers['x-amz-copy-source-range']).length, 3);
  });
});
