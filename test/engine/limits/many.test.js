import assert from 'node:assert/strict';
import { WINDLASS } from '../../support/processes.js';
import { times } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';
import { cappedNode } from './capped.js';

describe('Under a cap on memory, a job', () => {
  const scratch = useScratch();
  const run = (lines) =>
    cappedNode([WINDLASS[1], 'run', scratch.write('job.yaml', lines.join('\n'))], scratch);

  it('of thousands of transfers is refused if the last would undo the first [long]', async () => {
    const transfers = times(2001, (at) => `  t${at}: { importer: a.csv, exporter: out${at % 2000}.csv }`);
    const { status, stderr } = await run(['transfers:', ...transfers]);
    assert.match(stderr, /t2001: it would undo what t1 writes/);
    assert.equal(status, 2);
  });

  it('is refused for a key that it repeats among thousands [long]', async () => {
    const renames = times(60_001, (at) => `      c${at % 60_000}: d`);
    const { status, stderr } = await run(['transfers:', '  t:', '    rename:', ...renames]);
    assert.match(stderr, /line 60004, column 7: Map keys must be unique/);
    assert.equal(status, 2);
  });
});
