import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { useMysql } from '../../support/mysql.js';
import { usePostgres } from '../../support/postgres.js';
import { assertSucceeded, shellWords } from '../../support/processes.js';
import { readText, ROOT, runInShell } from '../../support/project.js';
import { useScratch } from '../../support/scratch.js';
import { describeWith } from '../../support/servers.js';
import { s3Folder } from '../../support/stores.js';

const COMMANDS = /^## Use\n.*?^```sh\n(.*?)^```$/ms
  .exec(readText('README.md'))[1]
  .replaceAll('\\\n', '')
  .match(/^[^#\n].*$/gm);

describeWith(['postgres', 'mariadb', 'minio'], "The README's commands", (postgres, mariadb, minio) => {
  const scratch = useScratch();
  const shop = usePostgres(postgres);
  const mysqlShop = useMysql(mariadb);
  const env = { AWS_EC2_METADATA_DISABLED: 'true' };

  function onTestServers(command, lake) {
    const access = Object.entries(lake.options).flatMap(([key, value]) => ['--out', `${key}=${value}`]);
    const local = command
      .replaceAll(/postgres:\/\/localhost\/shop#([^']*)/g, (_, table) => shop.location(table))
      .replaceAll(/mysql:\/\/localhost\/shop#([^']*)/g, (_, table) => mysqlShop.location(table));
    assert.doesNotMatch(local, /localhost\/shop/);
    return local.includes('s3:')
      ? `${local.replace('s3://lake', lake.location)} ${shellWords(access)}`
      : local;
  }

  it('run as they stand, in their order [long]', async function () {
    this.timeout(120_000);
    const lake = s3Folder(minio);
    cpSync(join(ROOT, 'examples'), scratch.path('examples'), { recursive: true });
    for (const command of COMMANDS)
      assertSucceeded(await runInShell(onTestServers(command, lake), scratch, { env }));

    assert.equal((await mysqlShop.query('SELECT id FROM orders')).length, 4);
    assert.deepEqual(
      await lake.names(),
      ['02', '03', '12'].map((month) => `orders/2024-${month}.parquet`),
    );
    assert.match(scratch.read('report.csv'), /^id;ordered_on\n1;29\.02\.2024\n/);
  });
});
