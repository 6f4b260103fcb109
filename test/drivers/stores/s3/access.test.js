import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { s3Store } from '../../../../dist/drivers/stores/s3/store.js';
import { refuses } from '../../../support/assertions.js';
import { run, runCopy } from '../../../support/processes.js';
import { ROOT } from '../../../support/project.js';
import { useScratch } from '../../../support/scratch.js';
import { describeS3 } from '../../../support/stores.js';
import { useS3 } from './support.js';

describeS3('access to S3', (minio) => {
  const s3 = useS3(minio);
  const scratch = useScratch();

  async function assertEachRefused(store, message) {
    const path = s3.path('a.csv');
    for (const work of [
      () => store.open(path, s3.context),
      () => store.create(path, s3.context),
      () => store.list(s3.folder.path, { depth: 1 }, s3.context),
    ]) {
      const outcome = work();
      await refuses(outcome, { message });
      assert.doesNotMatch(
        inspect(await outcome.catch((error) => error), { depth: 9, showHidden: true }),
        /s3cret/,
      );
    }
  }

  for (const [fault, options, message] of [
    ['a wrong region', { region: 'eu-west-1' }, /another region; set the region option to ap-northeast-1$/],
    ['an unknown key', { accessKeyId: 'nobody' }, /does not know the access key ID$/],
    ['a wrong secret', { secretAccessKey: 's3cret-typo' }, /the secret access key is wrong$/],
    ['a wrong token', { sessionToken: 's3cret-token' }, /the session token is not valid$/],
  ]) {
    it(`names ${fault}`, async () => assertEachRefused(await s3.store(options), message));
  }

  it('names a missing bucket', async () => {
    await assertEachRefused(await s3Store('s3://missing', s3.options), /s3:\/\/missing\/.*: no such bucket$/);
  });

  it('names a missing file', async () => {
    await refuses((await s3.store()).open(s3.path('a.csv'), s3.context), { code: 'NOT_FOUND' });
  });

  it('names denied access', async () => {
    s3.fault = ({ headers }) => {
      delete headers.authorization;
    };
    await refuses((await s3.store()).open(s3.path('a.csv'), s3.context), {
      message: /a\.csv: access denied$/,
    });
  });

  it('gives up on a silent server [long]', async () => {
    s3.fault = () => true;
    await assertEachRefused(await s3.store({ timeout: 0.1 }), /silent; the timeout option/);
  });

  it('refuses bad settings without repeating them', async () => {
    const usage = { code: 'USAGE', message: /^(?!.*s3cret)/ };
    await refuses(s3Store('s3://key:s3cret@bucket', s3.options), usage);
    await refuses(s3.store({ endpoint: s3.options.endpoint.replace('//', '//key:s3cret@') }), usage);
    await refuses(s3.store({ endpoint: s3.options.endpoint.replace('http://', '') }), usage);
    await refuses(s3.store({ accessKeyId: undefined }), usage);
  });

  it("takes the SDK's variables, prints nothing of its own and ends [long]", async () => {
    const { endpoint, region, accessKeyId, secretAccessKey } = minio.options;
    const env = {
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_REGION: region,
      AWS_ACCESS_KEY_ID: accessKeyId,
      AWS_SECRET_ACCESS_KEY: secretAccessKey,
    };
    const args = ['-', `${s3.folder.location}/a.csv`, '--out', `endpoint=${endpoint}`, '--quiet'];
    const outcome = await runCopy(args, scratch, { input: 'a\n1\n', env });
    assert.deepEqual(outcome, { status: 0, stdout: '', stderr: '' });
    assert.equal(String(await s3.folder.get('a.csv')), 'a\n1\n');

    const { stderr } = await runCopy(args, scratch, {
      input: 'a\n1\n',
      env: { ...env, AWS_REGION: undefined },
    });
    assert.match(stderr, /no region is set/);
  });

  it('names the package to install', async () => {
    for (const path of ['drivers/stores/s3/client.js', 'lib/chunks'])
      cpSync(join(ROOT, 'dist', path), scratch.path(path), { recursive: true });
    scratch.write('package.json', '{ "type": "module" }');
    const main = `import { newClient } from './drivers/stores/s3/client.js';
      await newClient('s3://bucket', ${JSON.stringify(s3.options)}, 1).catch((error) => console.log(error.message));`;
    const { stdout } = await run([process.execPath, scratch.write('main.js', main)], scratch);
    assert.equal(stdout, 's3://bucket needs the AWS SDK; run: npm install @aws-sdk/client-s3\n');
  });
});
