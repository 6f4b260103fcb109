import assert from 'node:assert/strict';
import { check } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { times } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';
import { copied, piped, typed } from './keyed-support.js';

describe('check', () => {
  const scratch = useScratch();

  it('rejects what breaks a rule, and a rejected record does not use up its key', async () => {
    const isEnough = async ({ n }, least) => n >= least;
    const operator = check({ notNull: 'n', unique: 'id', test: isEnough }, 5n);
    const { csv, rejects } = await copied(scratch, 'id,n\n1,\n1,4\n1,5\n1.0,6\n,7\n,8\n', operator);
    assert.equal(csv, 'id,n\n1,5\n,7\n,8\n');
    assert.deepEqual(rejects, [
      '2 CONSTRAINT the value must not be NULL',
      '3 CONSTRAINT the record fails the test isEnough',
      '5 CONSTRAINT the key id = "1.0" is that of an earlier record',
    ]);
  });

  it('takes a list as one key, and a list of lists as several', async () => {
    const input = 'a,b\n1,1\n2,1\n2,2\n1,1\n';
    assert.equal((await copied(scratch, input, check({ unique: ['a', 'b'] }))).csv, 'a,b\n1,1\n2,1\n2,2\n');
    assert.equal((await copied(scratch, input, check({ unique: [['a'], ['b']] }))).csv, 'a,b\n1,1\n2,2\n');
  });

  it('fails a stream that has no rejects', async () => {
    await refuses(piped([{ a: 1 }, {}], check({ notNull: ['a'] })), {
      code: 'CONSTRAINT',
      line: 2,
      column: 'a',
    });
  });

  it('fails, and does not reject, when the test throws', async () => {
    await refuses(copied(scratch, 'a\n1\n', check({ test: () => assert.fail('no') })), {
      code: 'OPERATOR',
      line: 2,
    });
  });

  it('refuses keys past its memory limit', async () => {
    const records = times(30_000, (id) => ({ id }));
    await refuses(piped(records, check({ unique: 'id', maxMegabytes: 1 })), {
      message: /more than 1 MB.*maxMegabytes/,
    });
  });

  it('refuses bad options', async () => {
    for (const options of [
      undefined,
      {},
      { notnull: 'a' },
      { unique: [] },
      { unique: ['a', ['b']] },
      { unique: true },
      { test: 1 },
    ])
      assert.throws(() => check(options), { code: 'USAGE' });
    await refuses(piped(typed({ a: 'INT' }, []), check({ unique: 'b' })), {
      code: 'COLUMN_MISMATCH',
      column: 'b',
    });
  });
});
