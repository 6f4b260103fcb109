import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { itemOnDayOfSale } from '../../../examples/category-summary/job.js';
import { assertSucceeded, run, runCopy, WINDLASS } from '../../support/processes.js';
import { useScratch } from '../../support/scratch.js';

const JOB = fileURLToPath(new URL('../../../examples/category-summary/job.js', import.meta.url));

describe('the category summary example', () => {
  const scratch = useScratch();

  it('sums the matched sales and lists the others, however often it runs [long]', async () => {
    for (let round = 0; round < 2; round++) {
      assertSucceeded(await run([...WINDLASS, 'run', JOB, '-A', 'month=2024-04'], scratch));
      assert.equal(
        (await runCopy(['sqlite:example.db#category_summary', '-'], scratch)).stdout,
        'category,sales,quantity,revenue\nbakery,1,3,9.60\nbaking,1,1,4.10\ndrinks,4,6,24.00\n',
      );
      assert.deepEqual(scratch.read('unmatched-sales.csv').split('\n').toSorted(), [
        '',
        '2024-04-01 09:15:00,009,0201,1,3.20,sales/2024-04-01/morning.csv,4,unknown store',
        '2024-04-01 17:30:00,002,0301,1,5.50,sales/2024-04-01/evening.csv,2,no such item on that day',
        '2024-04-02 10:20:00,002,0999,1,0.10,sales/2024-04-02/morning.csv,3,no such item on that day',
        'sold_at,store_code,item_code,quantity,price,file,line,reason',
      ]);
    }
  });

  it('has a selector that can be tested by itself', () => {
    const items = [{ valid_from: '2024-01-01', valid_to: '2024-04-01' }];
    assert.equal(itemOnDayOfSale(items, { sold_at: '2024-04-01 23:59:59' }), items[0]);
    assert.equal(itemOnDayOfSale(items, { sold_at: '2024-04-02 00:00:00' }), undefined);
  });
});
