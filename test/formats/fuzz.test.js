import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { PARSERS } from '../../dist/scripts/fuzz/parsers.js';
import { start } from '../support/processes.js';
import { useScratch } from '../support/scratch.js';

const FUZZ = [process.execPath, fileURLToPath(new URL('../../dist/scripts/fuzz/main.js', import.meta.url))];
const PATIENCE_MS = 300_000;

describe('Changed and random input', () => {
  const scratch = useScratch();

  it('gets rows or a clear error from every parser [long]', async () => {
    const command = [...FUZZ, '--seed', '1', '--cases', '200'];
    const { status, stdout, stderr } = await start(command, scratch, {}, PATIENCE_MS).ended;
    assert.equal(status, 0, stdout + stderr);
    // A parser that refused everything would have been tried on nothing but its first check.
    for (const name of Object.keys(PARSERS))
      assert.match(stdout, new RegExp(String.raw`^${name}: \d\d+ accepted, \d\d+ refused, 0 failed$`, 'm'));
  }).timeout(PATIENCE_MS);
});
