import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { MAX_FILE_GIB, MAX_PARTS, partSize } from '../../../../dist/drivers/stores/s3/parts.js';
import { refuses } from '../../../support/assertions.js';
import { describeS3 } from '../../../support/stores.js';
import { answerError, chunksOf, MIB, useS3 } from './support.js';

const isPart = ({ url }) => url.includes('partNumber=');
const isCommit = (request) =>
  !isPart(request) && (request.method === 'PUT' || /^POST.*uploadId=/.test(request.method + request.url));

describeS3('writing to S3', (minio) => {
  const s3 = useS3(minio);

  beforeEach(() => s3.folder.put('a', 'old'));

  const create = async (options) => (await s3.store(options)).create(s3.path('a'), s3.context);

  async function written(bytes, options) {
    const file = await create(options);
    await file.write(chunksOf(bytes));
    return file;
  }

  async function assertUntouched(file) {
    await file.discard();
    assert.equal(String(await s3.folder.get('a')), 'old');
    assert.equal(await s3.unfinished(), 0);
    assert.deepEqual(s3.warnings, []);
  }

  for (const [size, parts] of [
    [0, 0],
    [8 * MIB, 0],
    [8 * MIB + 1, 2],
    [56 * MIB, 7],
  ]) {
    it(`shows ${size} bytes only when they are published [long]`, async () => {
      const bytes = randomBytes(size);
      const file = await written(bytes);
      assert.equal(String(await s3.folder.get('a')), 'old');
      assert.equal(await s3.unfinished(), Math.min(parts, 1));
      await file.publish();
      await file.discard();
      assert.ok(bytes.equals(await s3.folder.get('a')));
      assert.equal(s3.requests.filter(isPart).length, parts);
    });
  }

  it('reaches the stated limit with the parts that S3 allows', () => {
    const total = Array.from({ length: MAX_PARTS }, (_, at) => partSize(at + 1)).reduce((a, b) => a + b);
    assert.equal(Math.floor(total / 2 ** 30), MAX_FILE_GIB);
  });

  it('holds the source back while parts wait, and aborts the upload when cancelled [long]', async () => {
    const reason = new Error('cancelled');
    let taken = 0;
    async function* endless() {
      for (; ; taken++) yield Buffer.alloc(MIB);
    }
    s3.fault = (exchange) => {
      if (s3.requests.filter(isPart).length === 5) s3.controller.abort(reason);
      return isPart(exchange);
    };
    const file = await create();
    await assert.rejects(file.write(endless()), reason);
    assert.equal(taken, 40);
    await assertUntouched(file);
  });

  it('aborts the upload when the source fails, under a timeout of no whole milliseconds', async () => {
    async function* failing() {
      yield Buffer.alloc(9 * MIB);
      throw new Error('bad row');
    }
    const file = await create({ timeout: 2.9995 });
    await assert.rejects(file.write(failing()), /bad row/);
    await assertUntouched(file);
  });

  it('sends a part again after a broken connection', async () => {
    s3.fault = (exchange) =>
      isPart(exchange) && s3.requests.filter(isPart).length === 1 && Boolean(exchange.response.destroy());
    const bytes = randomBytes(9 * MIB);
    await (await written(bytes)).publish();
    assert.ok(bytes.equals(await s3.folder.get('a')));
    assert.equal(s3.requests.filter(isPart).length, 3);
  });

  it('gives up on a part that is never answered [long]', async () => {
    const file = await create({ timeout: 0.5 });
    s3.fault = isPart;
    await refuses(file.write(chunksOf(Buffer.alloc(9 * MIB))), { code: 'CONNECTION', message: /silent/ });
    await assertUntouched(file);
  });

  it('warns of parts that it cannot remove [long]', async () => {
    const file = await written(Buffer.alloc(9 * MIB), { timeout: 1 });
    s3.fault = () => true;
    await file.discard();
    assert.match(s3.warnings.join(), /unfinished upload to s3:.*\/a could not be removed/);
  });

  for (const [kind, size] of Object.entries({ short: 10, long: 9 * MIB })) {
    const bytes = Buffer.alloc(size, 'x');

    it(`finds that a ${kind} file was published when the answers are lost`, async () => {
      const file = await written(bytes);
      s3.fault = async (exchange) => {
        if (!isCommit(exchange)) return false;
        await exchange.forward();
        return Boolean(exchange.response.destroy());
      };
      await file.publish();
      assert.ok(bytes.equals(await s3.folder.get('a')));
    });

    it(`does not take the old file for a ${kind} one that never arrived`, async () => {
      const file = await written(bytes);
      s3.fault = (exchange) => isCommit(exchange) && Boolean(exchange.response.destroy());
      await refuses(file.publish(), { code: 'COMMIT_UNKNOWN' });
      await assertUntouched(file);
    });

    it(`knows that a refused ${kind} file changed nothing`, async () => {
      const file = await written(bytes);
      s3.fault = (exchange) => isCommit(exchange) && !answerError(exchange.response, 403, 'AccessDenied');
      await refuses(file.publish(), { code: 'IO', message: /^cannot write s3:.*: access denied$/ });
      await assertUntouched(file);
    });
  }

  it('does not take an error under status 200 for a completion [long]', async () => {
    const file = await written(Buffer.alloc(9 * MIB));
    s3.fault = (exchange) => isCommit(exchange) && !answerError(exchange.response, 200, 'InternalError');
    await refuses(file.publish(), { code: 'COMMIT_UNKNOWN', message: /InternalError/ });
    await assertUntouched(file);
  });

  it('writes for a user who may not read', async () => {
    s3.fault = ({ method, response }) => method !== 'PUT' && !answerError(response, 403, 'AccessDenied');
    await (await written(Buffer.from('new'))).publish();
    assert.equal(String(await s3.folder.get('a')), 'new');
  });
});
