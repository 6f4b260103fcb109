import assert from 'node:assert/strict';
import { assertWarnings, refuses } from '../support/assertions.js';
import { modelOf, writeAll } from '../support/records.js';
import { useScratch } from '../support/scratch.js';

const PRICE = { type: 'DECIMAL', precision: 5, scale: 2 };

describe('Rounding', () => {
  const scratch = useScratch();
  const store = (column, v, round) =>
    writeAll(scratch.path('out.csv'), [{ v }, { v }], {
      model: modelOf({ v: column }),
      header: false,
      round,
    });

  for (const [column, value, rounded] of [
    [PRICE, '1.005', '1.01'],
    [PRICE, '-1.005', '-1.01'],
    [PRICE, '-0.004', '0.00'],
    [PRICE, '99.999', '100.00'],
    ['INT', 2.5, '3'],
    ['FLOAT', 16777217, '16777216'],
    ['DOUBLE', 9007199254740993n, '9007199254740992'],
    ['DATE', '2024-03-10 23:59:59', '2024-03-10'],
    [{ type: 'TIME', scale: 0 }, '02:30:00.5', '02:30:01'],
    [{ type: 'DATETIME', scale: 3 }, '2023-05-06 07:08:09.123456', '2023-05-06 07:08:09.123'],
    [{ type: 'DATETIME', scale: 3 }, '2023-12-31 23:59:59.9995', '2024-01-01 00:00:00'],
  ]) {
    it(`turns ${value} into ${rounded} only on request, and counts it`, async () => {
      await refuses(store(column, value, false), { code: 'BAD_VALUE', column: 'v', message: /round: true/ });
      assertWarnings(await store(column, value, true), /"v".*2 values/);
      assert.equal(scratch.read('out.csv'), `${rounded}\n${rounded}\n`);
    });
  }

  it('refuses a value that rounds out of range', async () => {
    await refuses(store(PRICE, '999.995', true), { code: 'BAD_VALUE' });
    await refuses(store('BYTE', 127.5, true), { code: 'BAD_VALUE' });
  });

  it('does not count zeros that it drops', async () => assertWarnings(await store(PRICE, '1.5000', true)));
});
