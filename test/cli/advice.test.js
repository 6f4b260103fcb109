import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { refuses } from '../support/assertions.js';
import { run, runCopy, WINDLASS } from '../support/processes.js';
import { useScratch } from '../support/scratch.js';
import { useSqlite } from '../support/sqlite.js';

describe("An error's advice", () => {
  const scratch = useScratch();
  const db = useSqlite();

  beforeEach(() => {
    scratch.write('in.csv', `n\n${'1\n'.repeat(20)}2.5\n`);
    return db.exec('CREATE TABLE t (n INT)');
  });

  it('is a flag on the command line, also from a thread', async () => {
    const { stderr } = await runCopy(
      ['in.csv', db.location('t'), '--parallel', '3', '--split-bytes', '20'],
      scratch,
    );
    assert.match(stderr, /to round it, pass --out round=true\n$/);
  });

  it('is quoted for the shell', async () => {
    const { stderr } = await runCopy(['-', '-'], scratch, { input: 'a,b\n"say \\"hi\\"",1\n' });
    assert.match(stderr, /pass --in 'escape=\\', .* --in quote=\n$/);
  });

  it('is a key in a program', () =>
    refuses(copy(scratch.path('in.csv'), db.location('t')), {
      message: /set the target option round: true$/,
    }));

  it('is a key in a job [long]', async () => {
    const job = { transfers: { load: { importer: 'in.csv', exporter: db.location('t') } } };
    const { stderr } = await run(
      [...WINDLASS, 'run', scratch.write('job.json', JSON.stringify(job))],
      scratch,
    );
    assert.match(stderr, /set the target option round: true\n/);
  });
});
