import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { useScratch } from '../../support/scratch.js';
import { verified } from './commands.js';

describe('verify: names of columns', () => {
  const scratch = useScratch();

  it('matches a name with spaces to one with underscores, as a copy does', async () => {
    const [source, target] = [scratch.path('source.csv'), scratch.path('target.csv')];
    writeFileSync(source, 'Order Date,n\n2024-01-01,1\n');
    writeFileSync(target, 'order_date,n\n2024-01-01,1\n');
    const { outcome, compared } = await verified(source, target);
    assert.deepEqual([outcome, compared.length], ['same', 2]);
  });
});
