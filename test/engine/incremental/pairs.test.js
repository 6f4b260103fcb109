import assert from 'node:assert/strict';
import { assertCounts } from '../../support/assertions.js';
import { describeEachPair } from '../../support/databases.js';
import { KEYS, tablesOf } from './support.js';

/** Three rising values of each type, which a double, a spelling or a collation would put in another order. */
const RISING = {
  LONG: ['-5', '9007199254740993', '9007199254740994'],
  DECIMAL: ['9.5', '12345678901234567.891', '12345678901234567.892'],
  DATE: ['2023-12-31', '2024-02-01', '2024-02-02'],
  DATETIME: ['2024-02-01 10:00:00.000499', '2024-02-01 10:00:00.000500', '2024-02-01 10:00:00.000501'],
  TIMESTAMPTZ: ['2024-02-01 10:00:00', '2024-02-01 10:00:00.5', '2024-02-01 10:00:00.500001'],
  TEXT: ['Zebra', "a''; -- ${x} :{y}", 'é'],
};

describeEachPair('incremental', (from, to) => {
  const { source, add, run, ids } = tablesOf(from, to);

  for (const [type, texts] of Object.entries(RISING)) {
    for (const [title, key] of Object.entries(KEYS)) {
      // Replacing a window is the stricter test, as a merge forgives a row that is read needlessly.
      if (key && type !== 'DATETIME') continue;
      it(`moves each row once by a ${type} column, ties too, ${title} [long]`, async () => {
        const zone = type === 'TIMESTAMPTZ' && from.family !== 'mysql' ? 'Z' : '';
        const [low, middle, high] = texts.map((text) => `'${text}${zone}'`);
        await source(type, key);
        await add([0, low], [1, middle], [2, middle]);
        assertCounts(await run(), 3);
        await add([3, middle]);
        assertCounts(await run(), 3);
        await add([4, high]);
        assertCounts(await run({ arguments: { x: "'", y: "'" } }), 4);
        assertCounts(await run(), 1);
        assert.deepEqual(await ids(), [0, 1, 2, 3, 4]);
      });
    }
  }
});
