import assert from 'node:assert/strict';
import { check, runJob, update } from 'windlass';
import { describeQuickOn } from '../support/databases.js';
import { useScratch } from '../support/scratch.js';

/** Runs a job that fails, and gives its error and all that it logged. */
async function failureOf(transfer) {
  const lines = [];
  const write = (fields, message) => lines.push(`${JSON.stringify(fields)} ${message}`);
  const log = { debug: write, info: write, warn: write, error: write };
  const error = await runJob({ transfers: { t: transfer } }, { log }).then(assert.fail, (cause) => cause);
  return { error, logged: lines.join('\n') };
}

describeQuickOn(['PostgreSQL'], "a job's log", (db) => {
  const scratch = useScratch();

  for (const [what, rows, cause, more] of [
    ['a bad value', '1,a,SECRET', /line 2, column "n": the value is not/],
    ['a repeated key', '1,SECRET,1\n2,SECRET,2', /line 3.*(?:unique|Duplicate)/i],
    ['a broken check', '1,SECRET,-1', /line 2.*(?:check|constraint)/i],
    ['too many rejects', '1,a,SECRET', /maxRejects: 0.*line 2/, { maxRejects: 0 }],
    [
      'a row that is tried again',
      '1,a,SECRET',
      /tried again after: .*line 2/,
      { retryOn: 'any', retryCount: 1, retryInterval: 0 },
    ],
  ]) {
    it(`has the place and cause of ${what}, and no value`, async () => {
      await db.exec('CREATE TABLE t (id integer, name varchar(9) UNIQUE, n integer CHECK (n > 0))');
      const { error, logged } = await failureOf({
        importer: scratch.write('in.csv', `id,name,n\n${rows}\n`),
        exporter: db.location('t'),
        ...(more && { ...more, ...('maxRejects' in more && { rejects: scratch.path('bad.jsonl') }) }),
      });
      assert.match(logged, cause);
      assert.doesNotMatch(logged, /SECRET/);
      if (error.code !== 'CONSTRAINT') assert.match(error.message, /"SECRET"/);
    });
  }
});

describe("A job's log", () => {
  const scratch = useScratch();
  const through = (transform, csv = 'k,v\n31337,SECRET\n31337,x\n') =>
    failureOf({ importer: scratch.write('in.csv', csv), exporter: scratch.path('out.csv'), transform });
  const failing = update(({ k, v }) => {
    throw new Error(`no price for ${v} of ${k}`);
  });

  it("has an operator's words without the record's values", async () => {
    const { error, logged } = await through(failing);
    assert.match(error.message, /no price for SECRET of 31337/);
    assert.match(logged, /line 2: update failed: no price for <value> of <value>/);
    assert.doesNotMatch(logged, /SECRET|31337/);
  });

  it('has no key that is repeated', async () => {
    const { error, logged } = await through(check({ unique: ['k'] }));
    assert.match(error.message, /31337/);
    assert.doesNotMatch(logged, /31337/);
  });

  it("has no example in a guess's warning", async () => {
    const { logged } = await through(failing, 'k,v\n03/04/1975,x\n');
    assert.match(logged, /column "k" was left as text: <value>/);
    assert.doesNotMatch(logged, /1975/);
  });
});
