import assert from 'node:assert/strict';
import { copy, sequence } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { readAll } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';
import { copied, piped, typed } from './keyed-support.js';

describe('sequence', () => {
  const scratch = useScratch();

  it('adds a column, and starts anew in each transfer', async () => {
    const numbering = sequence('id', { start: 10, step: -5n });
    assert.equal((await copied(scratch, 'a\nx\ny\nz\n', numbering)).csv, 'a,id\nx,10\ny,5\nz,0\n');
    assert.equal((await copied(scratch, 'a\nx\n', numbering)).csv, 'a,id\nx,10\n');
    assert.deepEqual(await piped([{ a: 1 }], sequence('constructor')), [{ a: 1, constructor: 1n }]);
  });

  it('fills the NULLs of a column that is there', async () => {
    assert.equal(
      (await copied(scratch, 'ID,a\n,x\n70,y\n,z\n', sequence('id'))).csv,
      'ID,a\n1,x\n70,y\n2,z\n',
    );
  });

  it('makes a LONG of a column that a file leaves empty', async () => {
    const table = `sqlite:${scratch.path('test.db')}#t`;
    await copy(scratch.write('in.csv', 'id,a\n,x\n'), table, { transform: sequence('id') });
    assert.deepEqual(await readAll(table), [{ id: 1n, a: 'x' }]);
  });

  it('ends with the last LONG', async () => {
    const start = 2n ** 63n - 1n;
    assert.deepEqual(await piped([{}], sequence('id', { start })), [{ id: start }]);
    await refuses(piped([{}, {}], sequence('id', { start })), { code: 'OPERATOR', line: 2 });
  });

  it('refuses bad options, and a column of another type', async () => {
    assert.throws(() => sequence({ start: 1 }), { code: 'USAGE' });
    for (const options of [{ start: 1.5 }, { start: '1' }, { start: 2n ** 63n }, { step: 0 }, { from: 1 }])
      assert.throws(() => sequence('id', options), { code: 'USAGE' });
    await refuses(piped(typed({ id: 'DATE' }, []), sequence('id')), { code: 'COLUMN_MISMATCH' });
  });
});
