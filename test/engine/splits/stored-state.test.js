import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { cpSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { assertSucceeded, runCopy } from '../../support/processes.js';
import { readAll } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';

// The fixture is what a run of version 1 left: the first two of three splits, for each kind of part. Never make it
// anew to mend a test. A change that cannot read it needs a new version of the state.

const FIXTURE = fileURLToPath(new URL('../../fixtures/resume-1', import.meta.url));
const FLAGS = ['--resume', '--staging', '.', '--rejects', 'bad.jsonl'];

describe('The stored state of version 1', () => {
  const scratch = useScratch();

  /** Puts the state where a run on another host would have left it, for a source that has not changed since. */
  function leave(kind, targetIdentity) {
    const source = scratch.write('in.csv', readFileSync(join(FIXTURE, 'in.csv')));
    const subject = createHash('sha256').update(`${source}\n${targetIdentity}`).digest('hex').slice(0, 12);
    const folder = scratch.path(`_windlass-${subject}-00000000-1-${Date.now().toString(36)}-00000000.splits`);
    cpSync(join(FIXTURE, kind), folder, { recursive: true });
    const path = join(folder, 'state.json');
    const { ino, mtimeMs } = statSync(source);
    writeFileSync(path, readFileSync(path, 'utf8').replace('INODE-TIME', `${ino}-${mtimeMs}`));
  }

  for (const [kind, scheme, file, table, note = /resumed: 2 of 3 splits/] of [
    // These rows were checked for a column of DECIMAL_TEXT, which a new table no longer has.
    ['rows', 'sqlite:', 'out.db', '#t', /done again, as .* the columns of the target/],
    ['text', '', 'out.jsonl', ''],
    ['parquet', '', 'out.parquet', ''],
  ]) {
    it(`is resumed from parts of ${kind}`, async () => {
      const copyTo = async (name, ...flags) => {
        const result = await runCopy(['in.csv', scheme + name + table, ...flags], scratch);
        assertSucceeded(result);
        const rows = await readAll(scheme + scratch.path(name) + table);
        return { stderr: result.stderr, seen: { rows, rejects: scratch.read('bad.jsonl') } };
      };
      leave(kind, scratch.path(file) + table.replace('#', '#.'));
      const resumed = await copyTo(file, ...FLAGS);
      assert.match(resumed.stderr, note);
      assert.deepEqual(resumed.seen, (await copyTo(`serial-${file}`, '--rejects', 'bad.jsonl')).seen);
      assert.equal(resumed.seen.rows.length, 8);
    });
  }
});
