import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { copy } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { assertFailed, runCopy } from '../../support/processes.js';
import { numberedCsv, readAll } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';

const ROWS = 400;

/** It notes each row that it sees, and kills its process at one of them for as long as a file says so. */
const TRANSFORM = `
  import { appendFileSync, existsSync, readFileSync } from 'node:fs';
  import { update } from '${import.meta.resolve('windlass')}';
  const fatal = existsSync('crash') && BigInt(readFileSync('crash', 'utf8'));
  export default update(({ id }) => {
    if (id === fatal) process.kill(process.pid, 'SIGKILL');
    appendFileSync('seen', id + '\\n');
  });`;

describe('A resumed copy', () => {
  const scratch = useScratch();
  const state = () => scratch.path(scratch.list().find((name) => name.endsWith('.splits')));
  const seen = () => scratch.read('seen').trim().split('\n').map(Number);
  const run = (...flags) =>
    runCopy(
      [
        'in.csv',
        'sqlite:out.db#t',
        '--mode',
        'append',
        '--transform',
        'transform.mjs',
        '--split-bytes',
        '500',
        '--staging',
        '.',
        ...flags,
      ],
      scratch,
    );

  async function crash(text = numberedCsv(ROWS), row = ROWS - 10, ...flags) {
    scratch.write('in.csv', text);
    scratch.write('transform.mjs', TRANSFORM);
    scratch.write('crash', String(row));
    assert.equal((await run('--parallel', '2', ...flags)).status, 'SIGKILL');
    scratch.remove('crash');
    scratch.remove('seen');
  }

  async function assertWhole({ status, stderr }) {
    assert.equal(status, 0, stderr);
    assert.deepEqual(
      await readAll(`sqlite:${scratch.path('out.db')}#t`),
      await readAll(scratch.path('in.csv')),
    );
    assert.ok(!scratch.list().some((name) => name.endsWith('.splits')));
  }

  it('repeats only the unfinished splits', async () => {
    await crash();
    const result = await run('--resume');
    await assertWhole(result);
    assert.match(result.stderr, /resumed: \d+ of 10 splits/);
    assert.ok(!seen().includes(1) && seen().includes(ROWS - 10) && seen().length < ROWS * 0.7);
  });

  it('repeats a split whose part is damaged [long]', async () => {
    await crash();
    truncateSync(join(state(), '0.part'), 100);
    await assertWhole(await run('--resume', '--parallel', '2'));
    assert.ok(seen().includes(1));
  });

  it('keeps the guess that the first run came to [long]', async () => {
    const text = `id,name\n${Array.from({ length: 70_000 }, (_, at) => `${at + 1},${at === 40_000 ? 'late' : 123_456}\n`).join('')}`;
    scratch.write('in.csv', text);
    scratch.write('kill.mjs', TRANSFORM.replace(/appendFileSync\(.*/, ''));
    const flags = [
      'in.csv',
      'out.jsonl',
      '--transform',
      'kill.mjs',
      '--split-bytes',
      '100000',
      '--staging',
      '.',
      '--resume',
    ];
    scratch.write('crash', '69000');
    assert.equal((await runCopy(flags, scratch)).status, 'SIGKILL');
    scratch.remove('crash');
    assert.match(
      (await runCopy(flags, scratch)).stderr,
      /resumed: [1-9] of \d+ splits[^]*Copied 70,000 rows/,
    );
  });

  for (const [what, change, reason, ...flags] of [
    ['an option', () => {}, /the options/, '--in', 'null=x'],
    ['the file', () => appendFileSync(scratch.path('in.csv'), '401,more\n'), /in\.csv has changed/],
  ]) {
    it(`does every split again after a change of ${what} [long]`, async () => {
      await crash();
      change();
      const result = await run('--resume', ...flags);
      await assertWhole(result);
      assert.match(/done again, as .*/.exec(result.stderr)[0], reason);
      assert.equal(seen().length, (await readAll(scratch.path('in.csv'))).length);
    });
  }

  for (const [what, change] of [
    [
      'a master in SQLite',
      () =>
        copy(scratch.write('m.csv', 'k,v\n1,new\n'), `sqlite:${scratch.path('m.db')}#m`, {
          mode: 'truncate',
        }),
    ],
    ['a module that the operators import', () => scratch.write('word.mjs', "export default () => 'new';")],
  ]) {
    it(`keeps no value that came from ${what}, once that has changed [long]`, async () => {
      await copy(scratch.write('m.csv', 'k,v\n1,old\n'), `sqlite:${scratch.path('m.db')}#m`);
      scratch.write('word.mjs', 'export default (word) => word;');
      scratch.write(
        'transform.mjs',
        `import word from './word.mjs';
        import { masterJoin } from '${import.meta.resolve('windlass')}';
        ${TRANSFORM.replace('export default', 'const noting =')}
        export default [noting, masterJoin('sqlite:m.db#m', { key: ['k'] }), update((record) => { record.name = word(record.v); })];`,
      );
      scratch.write(
        'in.csv',
        numberedCsv(ROWS)
          .replace('name', 'name,k')
          .replace(/(?<=^\d.*)$/gm, ',1'),
      );
      scratch.write('crash', String(ROWS - 10));
      assert.equal((await run('--parallel', '2')).status, 'SIGKILL');
      scratch.remove('crash');
      await change();
      assert.match((await run('--resume')).stderr, /done again/);
      const names = (await readAll(`sqlite:${scratch.path('out.db')}#t`)).map(({ name }) => name);
      assert.deepEqual(names, Array(ROWS).fill('new'));
    });
  }

  it('gives the rows and rejects of a serial copy, with another number of threads [long]', async () => {
    const flags = ['--rejects', 'bad.jsonl'];
    await crash(numberedCsv(ROWS).replace(/^(?:7|395),.*/gm, '$&,extra'), ROWS - 10, ...flags);
    assert.match((await run('--resume', '--parallel', '3', ...flags)).stderr, /resumed: [1-9][^]*2 rejected/);
    const rejects = scratch.path('serial.jsonl');
    assert.deepEqual(
      await readAll(`sqlite:${scratch.path('out.db')}#t`),
      await readAll(scratch.path('in.csv'), { rejects }),
    );
    assert.equal(
      scratch.read('bad.jsonl'),
      scratch.read('serial.jsonl').replaceAll(scratch.path('in.csv'), 'in.csv'),
    );
  });

  it('refuses to append again after a crash in the commit [long]', async () => {
    await crash();
    writeFileSync(join(state(), 'committing'), 'true');
    assertFailed(await run('--resume'), 1, /had begun to commit/);
  });

  it('refuses the state of a later version [long]', async () => {
    await crash();
    const path = join(state(), 'state.json');
    const manifest = JSON.parse(readFileSync(path, 'utf8'));
    assert.equal(manifest.version, 2);
    writeFileSync(path, JSON.stringify({ ...manifest, version: 3 }));
    assertFailed(await run('--resume'), 1, /version 3/);
  });

  it('is an ordinary one if nothing was interrupted [long]', async () => {
    scratch.write('in.csv', numberedCsv(ROWS));
    scratch.write('transform.mjs', TRANSFORM);
    await assertWhole(await run('--resume'));
  });

  it('needs a source of files', async () => {
    await refuses(copy('sqlite:a.db#t', '-', { resume: true }), {
      code: 'USAGE',
      message: /source is no file/,
    });
  });
});
