import assert from 'node:assert/strict';
import { existsSync, fstatSync, readdirSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { runJob } from 'windlass';
import { refuses } from '../support/assertions.js';
import { useScratch } from '../support/scratch.js';

describe('files that commit together', () => {
  const scratch = useScratch();
  const names = ['a', 'b', 'c', 'd'];
  const run = () =>
    runJob({
      commit: 'together',
      transfers: Object.fromEntries(
        names.map((name) => [
          name,
          { importer: scratch.write(`${name}.csv`, 'id\n1\n'), exporter: scratch.path(`out/${name}.csv`) },
        ]),
      ),
    });
  const published = () => names.filter((name) => existsSync(scratch.path(`out/${name}.csv`))).length;

  let handles;
  let sync;
  before(async () => {
    const handle = await open(process.execPath);
    handles = Object.getPrototypeOf(handle);
    ({ sync } = handles);
    await handle.close();
  });
  afterEach(() => (handles.sync = sync));

  it('are all synced before any is published, and their folder after all are', async () => {
    const synced = [];
    handles.sync = async function () {
      const event = fstatSync(this.fd).isDirectory() ? `folder, with ${published()}` : undefined;
      await setTimeout(10);
      synced.push(event ?? `file, with ${published()}`);
    };
    await run();
    assert.deepEqual(synced, [...names.map(() => 'file, with 0'), 'folder, with 4']);
  });

  it('are all dropped if the last one cannot be synced', async () => {
    let count = 0;
    handles.sync = async () => {
      const isLast = ++count === names.length;
      await setTimeout(10);
      if (isLast)
        throw Object.assign(new Error('no space left'), { code: 'ENOSPC', errno: -28, syscall: 'fsync' });
    };
    await refuses(run(), { code: 'IO', message: /d\.csv/ });
    assert.deepEqual(readdirSync(scratch.path('out')), []);
  });
});
