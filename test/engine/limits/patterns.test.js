import assert from 'node:assert/strict';
import { assertSucceeded } from '../../support/processes.js';
import { numberedCsv } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';
import { assertRefusal, cappedCopy, cappedNode } from './capped.js';

const GLOB_MODULE = new URL('../../../dist/lib/windgate/hadoop/glob.js', import.meta.url);

describe('Under a cap on memory, a pattern', () => {
  const scratch = useScratch();

  for (const [what, from, message] of [
    ['its length', `*${'a/'.repeat(33_000)}.csv`, /longer than 65536 characters/],
    ['its choices', `${'{a|b}'.repeat(60)}.csv`, /more than 10000 choices/],
    ['what it spells out', `${'{a|b}'.repeat(13)}${'/a'.repeat(30_000)}.csv`, /more than 2000000 characters/],
  ]) {
    it(`of files is refused for ${what} [long]`, () => assertRefusal({ from, status: 2, message }, scratch));
  }

  it('of files may repeat ** any number of times [long]', async () => {
    scratch.write('a.csv', 'a\n1\n');
    const { stdout, stderr } = await cappedCopy([`${'**/'.repeat(20_000)}a.csv`, '-'], scratch);
    assert.equal(stdout, 'a\n1\n', stderr.slice(-500));
  });

  it('of output is refused for too many files, and writes none [long]', async () => {
    const { status, stderr } = await cappedCopy(
      [scratch.write('a.csv', numberedCsv(100_001)), '{id}.csv'],
      scratch,
    );
    assert.match(stderr, /more than 100000 files/);
    assert.deepEqual([status, scratch.list()], [2, ['a.csv']]);
  });

  it('of dates is refused for its length [long]', () => {
    const flags = ['--in', `date=${'yyyy-MM-dd '.repeat(100)}`];
    const message = /longer than 1000 characters/;
    return assertRefusal({ from: scratch.write('a.csv', 'a\n1\n'), flags, status: 2, message }, scratch);
  });

  /** Whether each name matches a glob of one name, or the glob's refusal. */
  async function tryGlob(glob, ...names) {
    const script = `import { branchesOf } from '${GLOB_MODULE.href}';
      const [glob, ...names] = process.argv.slice(2);
      try {
        console.log(names.map((name) => branchesOf(glob)[0].names[0].test(name)).join());
      } catch ({ code, message }) {
        console.log(code, message.slice(-100));
      }`;
    const result = await cappedNode([scratch.write('glob.mjs', script), glob, ...names], scratch);
    assertSucceeded(result);
    return result.stdout.trim();
  }

  for (const [what, glob, message] of [
    ['its length', 'a/'.repeat(33_000), /longer than 65536 characters/],
    ['its choices', '{a,b}'.repeat(60), /more than 10000 choices/],
    ['one long choice', `{${'a,'.repeat(30_000)}}`, /more than 10000 choices/],
    ['what it spells out', `${'{a,b}'.repeat(13)}${'/a'.repeat(30_000)}`, /more than 2000000 characters/],
    ['deep braces', '{'.repeat(60_000), /more than 100 deep/],
    ['a long name', '?'.repeat(60_000), /name of more than 1024 characters/],
  ]) {
    it(`of Hadoop's is refused for ${what}`, async () => {
      assert.match(await tryGlob(glob, 'a'), new RegExp(`^USAGE .*${message.source}`));
    });
  }

  it("of Hadoop's may have many stars", async () => {
    const names = ['a'.repeat(255), `${'a'.repeat(254)}b`, `${'a'.repeat(39)}b`, `${'a1'.repeat(40)}b`];
    assert.equal(await tryGlob(`${'*a'.repeat(40)}*b`, ...names), 'false,true,false,true');
  });
});
