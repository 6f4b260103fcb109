import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { assertSucceeded } from '../../support/processes.js';
import { blocksOf, filesIn, ROOT, runInShell } from '../../support/project.js';
import { useScratch } from '../../support/scratch.js';

/** The tutorial leaves out warnings, and its times are only examples. */
const comparable = (output) => output.replace(/^warning: .*\n/gm, '').replace(/ in [\d.]+ s/g, ' in N s');

describe('The tutorial', () => {
  const scratch = useScratch();

  it('prints what it shows', async function () {
    this.timeout(60_000);
    const [setup, ...steps] = blocksOf('docs/tutorial.md', 'sh');
    assert.match(setup.code, /cp -r examples\/tutorial /);
    cpSync(join(ROOT, 'examples/tutorial'), scratch.folder, { recursive: true });
    for (const { line, code, output } of steps) {
      const { status, stdout } = await runInShell(`exec 2>&1\n${code}`, scratch);
      assert.equal(comparable(stdout), comparable(output), `line ${line} printed:\n${stdout}`);
      assert.equal(status !== 0, /^(?:error|Different):/.test(output), `line ${line} exited with ${status}`);
    }
  });
});

describe('The commands that need no server [long]', () => {
  const scratch = useScratch();

  for (const page of filesIn('docs/how-to', '.md')) {
    const blocks = blocksOf(page, 'sh').filter(({ code }) => /windlass /.test(code) && !code.includes('://'));
    if (blocks.length === 0) continue;

    it(`run as they stand in ${page}`, async function () {
      this.timeout(60_000);
      cpSync(join(ROOT, 'examples'), scratch.path('examples'), { recursive: true });
      for (const { code } of blocks) assertSucceeded(await runInShell(code, scratch));
    });
  }
});
