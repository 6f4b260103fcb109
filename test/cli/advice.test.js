import assert from 'node:assert/strict';
import { copy, runJob } from 'windlass';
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

  it('says where an option of one end goes', async () => {
    const [source, target] = [scratch.path('in.csv'), db.location('t')];
    await refuses(copy(source, target, { round: true }), { message: /it goes in out: \{ round: … \}$/ });
    await refuses(runJob({ transfers: { t: { importer: source, exporter: target, skip: 1 } } }), {
      message: /it goes in importer: \{ location: …, skip: … \}$/,
    });
  });

  it('can be followed in YAML without the quotes around null', async () => {
    const importer = { location: scratch.write('in.csv', 'd\n0000-00-00\n'), invalidDates: null };
    await db.exec('CREATE TABLE days (d DATE)');
    await runJob({ transfers: { t: { importer, exporter: db.location('days') } } });
    assert.deepEqual(await db.query('SELECT d FROM days'), [[null]]);
  });

  it('is a key in a job [long]', async () => {
    const job = { transfers: { load: { importer: 'in.csv', exporter: db.location('t') } } };
    const { stderr } = await run(
      [...WINDLASS, 'run', scratch.write('job.json', JSON.stringify(job))],
      scratch,
    );
    assert.match(stderr, /set the exporter option round: true\n/);
  });
});
