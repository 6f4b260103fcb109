import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { copy, read } from 'windlass';
import { assertWarnings, refuses } from '../../support/assertions.js';
import { assertSucceeded, run, WINDLASS } from '../../support/processes.js';
import { useScratch } from '../../support/scratch.js';
import { filesIn, fill } from './support.js';

const OLD = { 'a.csv': 'k\nold\n', 'z.csv': 'k\nold\n' };
const NEW = { 'a.csv': 'k\na\n', 'b.csv': 'k\nb\n' };

/** Makes the nth call that changes the file system kill the process, or fail. */
const FAULT = `
  const fs = require('node:fs/promises');
  let calls = 0;
  for (const name of ['mkdir', 'rename', 'rm', 'writeFile']) {
    const real = fs[name];
    fs[name] = async (...args) => {
      if (++calls !== Number(process.env.NTH)) return real(...args);
      if (process.env.KILL) process.kill(process.pid, 'SIGKILL');
      throw Object.assign(new Error('injected'), { code: 'EIO', errno: -5 });
    };
  }
  require('node:module').syncBuiltinESMExports();
`;

describe('an interrupted set of files', function () {
  this.timeout(120_000);
  const scratch = useScratch();

  function interrupt(folder, nth, kill) {
    fill({ path: (name) => scratch.path(`${folder}/${name}`) }, OLD);
    scratch.write('in.csv', 'k\na\nb\n');
    const args = ['copy', 'in.csv', `${folder}/{k}.csv`, '--out', 'deletePatterns=*.csv'];
    const command = [WINDLASS[0], '--require', scratch.write('fault.cjs', FAULT), WINDLASS[1], ...args];
    return run(command, scratch, { env: { NTH: nth, ...(kill && { KILL: 1 }) } });
  }

  for (const kill of [true, false]) {
    it(`is old or new after finalize, wherever it ${kill ? 'is killed' : 'fails'} [long]`, async () => {
      const outcomes = [];
      for (let nth = 1, status; status !== 0; nth++) {
        const folder = scratch.path(`out${nth}`);
        ({ status } = await interrupt(`out${nth}`, nth, kill));
        const seen = await read(`${folder}/*.csv`)
          .toArray()
          .then(
            (records) => records.map(({ k }) => k).join(),
            ({ code }) => code,
          );
        assertSucceeded(await run([...WINDLASS, 'finalize', '--set', folder], scratch));
        assert.ok(['old,old', 'UNSAFE', 'a,b'].includes(seen), seen);
        assert.deepEqual(filesIn(folder), seen === 'old,old' ? OLD : NEW);
        assert.equal(readdirSync(folder).length, 2);
        if (!kill && status !== 0) assert.equal(status, seen === 'old,old' ? 1 : 3);
        outcomes.push(seen);
      }
      assert.match(outcomes.join(' '), /^(old,old )+(UNSAFE ){3,}/);
    });
  }

  async function halfPublished() {
    for (let nth = 1; ; nth++) {
      const folder = scratch.path(`out${nth}`);
      await interrupt(`out${nth}`, nth, true);
      if (filesIn(folder)['a.csv'] === NEW['a.csv']) return folder;
    }
  }

  it('is completed by the next run, before its own files', async () => {
    const folder = await halfPublished();
    await refuses(read(`${folder}/*.csv`).toArray(), { code: 'UNSAFE', message: /finalize --set/ });
    const summary = await copy(scratch.write('next.csv', 'k,n\nb,2\n'), `${folder}/{k}.csv`);
    assertWarnings(summary, /interrupted publish .* was completed first/);
    assert.deepEqual(filesIn(folder), { ...NEW, 'b.csv': 'k,n\nb,2\n' });
  });

  it('is completed once by two transfers that start together [long]', async () => {
    const folder = await halfPublished();
    const next = scratch.write('next.csv', 'k\nc\n');
    const prefixes = ['1', '2', '3', '4'];
    const summaries = await Promise.all(prefixes.map((prefix) => copy(next, `${folder}/${prefix}{k}.csv`)));
    assert.equal(summaries.flatMap(({ warnings }) => warnings).length, 1);
    const own = prefixes.map((prefix) => [`${prefix}c.csv`, 'k\nc\n']);
    assert.deepEqual(filesIn(folder), { ...NEW, ...Object.fromEntries(own) });
  });

  it('follows no mark out of the base path [long]', async () => {
    const folder = await halfPublished();
    const staging = readdirSync(folder).find((name) => name.startsWith('_windlass'));
    const mark = { version: 1, files: ['b.csv'], remove: ['../in.csv'] };
    fill({ path: (name) => `${folder}/${staging}/${name}` }, { 'commit.json': JSON.stringify(mark) });
    const { status, stderr } = await run([...WINDLASS, 'finalize', '--set', folder], scratch);
    assert.deepEqual([status, scratch.list().includes('in.csv')], [1, true]);
    assert.match(stderr, /is damaged/);
  });
});
