import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { copy, read } from 'windlass';
import { equalPartBytes, MAX_FILE_GIB, MAX_PARTS } from '../../../../dist/drivers/stores/s3/parts.js';
import { refuses } from '../../../support/assertions.js';
import { useScratch } from '../../../support/scratch.js';
import { describeS3, withS3 } from '../../../support/stores.js';
import { answerError, chunksOf, MIB, useS3 } from './support.js';

const isDeletion = ({ method, url }) => method === 'POST' && url.includes('?delete');

describeS3('the settings of an S3 bucket', (minio) => {
  const s3 = useS3(minio);
  const scratch = useScratch();
  const writeSet = (options) =>
    copy(scratch.write('in.csv', 'k\na\nb\n'), `${s3.folder.location}/{k}.csv`, {
      out: { ...s3.options, ...options },
    });

  it('deletes with an MD5 of the keys, and no other checksum', async () => {
    const sent = [];
    s3.fault = (exchange) => {
      if (isDeletion(exchange)) sent.push(exchange);
    };
    await writeSet();
    assert.deepEqual(await s3.folder.names(), ['a.csv', 'b.csv']);
    assert.ok(sent.length > 0);
    for (const { headers, body } of sent) {
      assert.equal(headers['content-md5'], createHash('md5').update(body).digest('base64'));
      assert.doesNotMatch(Object.keys(headers).join(), /checksum/);
    }
  });

  it('deletes one key at a time on a store that cannot delete many', async () => {
    s3.fault = (exchange) => isDeletion(exchange) && !answerError(exchange.response, 501, 'NotImplemented');
    await writeSet();
    assert.deepEqual(await s3.folder.names(), ['a.csv', 'b.csv']);
  });

  it('reads a public bucket without credentials', async () => {
    const Bucket = `public-${s3.folder.path.slice(1)}`;
    const Resource = [`arn:aws:s3:::${Bucket}`, `arn:aws:s3:::${Bucket}/*`];
    const Statement = [
      { Effect: 'Allow', Principal: '*', Action: ['s3:GetObject', 's3:ListBucket'], Resource },
    ];
    await withS3(minio, async (client) => {
      await client.createBucket({ Bucket });
      await client.putBucketPolicy({ Bucket, Policy: JSON.stringify({ Version: '2012-10-17', Statement }) });
      await client.putObject({ Bucket, Key: 'a.csv', Body: 'v\nx\n' });
    });
    const options = { endpoint: s3.options.endpoint, region: s3.options.region, anonymous: true };
    assert.deepEqual(await read(`s3://${Bucket}/*.csv`, options).toArray(), [{ v: 'x' }]);
    assert.ok(s3.requests.every(({ headers }) => headers.authorization === undefined));
    await refuses(s3.store({ anonymous: true }), { code: 'USAGE' });
  });

  it("accepts a requester's charges in every request", async () => {
    await writeSet({ requesterPays: true });
    await read(`${s3.folder.location}/*.csv`, { ...s3.options, requesterPays: true }).toArray();
    await read(`${s3.folder.location}/a.csv`, { ...s3.options, requesterPays: true }).toArray();
    assert.deepEqual(
      s3.requests.filter(({ headers }) => headers['x-amz-request-payer'] !== 'requester'),
      [],
    );
  });

  it('encrypts each file of a set, which can be read back', async () => {
    await writeSet({ kmsKeyId: minio.kmsKeyId });
    const key = { Bucket: minio.bucket, Key: s3.path('a.csv').slice(1) };
    const { ServerSideEncryption } = await withS3(minio, (client) => client.headObject(key));
    assert.equal(ServerSideEncryption, 'aws:kms');
    const puts = s3.requests.filter(({ method }) => method === 'PUT');
    assert.ok(puts.every(({ headers }) => headers['x-amz-server-side-encryption'] === 'aws:kms'));
    assert.deepEqual(await read(`${s3.folder.location}/*.csv`, s3.options).toArray(), [
      { k: 'a' },
      { k: 'b' },
    ]);
  });

  it('sends encrypted parts of one size [long]', async () => {
    const store = await s3.store({ partMiB: 5, serverSideEncryption: 'AES256' });
    const file = await store.create(s3.path('a'), s3.context);
    await file.write(chunksOf(Buffer.alloc(11 * MIB)));
    await file.publish();
    const parts = s3.requests.filter(({ url }) => url.includes('partNumber='));
    assert.deepEqual(
      parts.map(({ headers }) => headers['content-length'] / MIB).toSorted((a, b) => a - b),
      [1, 5, 5],
    );
    const key = { Bucket: minio.bucket, Key: s3.path('a').slice(1) };
    const head = await withS3(minio, (client) => client.headObject(key));
    assert.deepEqual([head.ContentLength, head.ServerSideEncryption], [11 * MIB, 'AES256']);
  });

  it('knows that R2 wants parts of one size, and keeps the limit of a file there', () => {
    const size = equalPartBytes({ endpoint: 'https://account.eu.r2.cloudflarestorage.com' });
    assert.equal(Math.floor((size * MAX_PARTS) / 2 ** 30), MAX_FILE_GIB);
    assert.equal(equalPartBytes(s3.options), undefined);
  });
});
