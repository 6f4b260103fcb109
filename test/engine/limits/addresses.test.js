import assert from 'node:assert/strict';
import { assertSucceeded, start, WINDLASS } from '../../support/processes.js';
import { useScratch } from '../../support/scratch.js';

describe('Under a cap on addresses', () => {
  const scratch = useScratch();

  function copyWith(nodeOptions) {
    scratch.write('in.csv', 'a\n1\n');
    scratch.write('out.csv', 'old');
    const shell = ['bash', '-c', `ulimit -v 4000000 && NODE_OPTIONS=${nodeOptions} exec "$@"`, 'bash'];
    return start([...shell, ...WINDLASS, 'copy', 'in.csv', 'out.csv'], scratch).ended;
  }

  it('a copy either works, or names the option with which it does', async () => {
    const { status, stderr } = await copyWith('');
    // A newer Node makes do with fewer addresses by itself.
    if (status !== 0) {
      assert.equal(scratch.read('out.csv'), 'old');
      assertSucceeded(await copyWith(/NODE_OPTIONS=(\S+)/.exec(stderr)[1]));
    }
    assert.equal(scratch.read('out.csv'), 'a\n1\n');
  });
});
