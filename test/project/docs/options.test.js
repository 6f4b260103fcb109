import assert from 'node:assert/strict';
import { join } from 'node:path';
import { run } from '../../support/processes.js';
import { readText, ROOT } from '../../support/project.js';
import { useScratch } from '../../support/scratch.js';

describe("The options' reference", () => {
  const scratch = useScratch();

  it('is what their definitions give', async () => {
    const { stdout } = await run([process.execPath, join(ROOT, 'dist/scripts/options-page.js')], scratch);
    assert.equal(
      readText('docs/reference/options.md'),
      stdout,
      'run: node dist/scripts/options-page.js > docs/reference/options.md',
    );
  });
});
