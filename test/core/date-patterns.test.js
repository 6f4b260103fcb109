import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { assertWarnings, refuses } from '../support/assertions.js';
import { decodeCsv, encodeCsv, modelOf } from '../support/records.js';
import { useScratch } from '../support/scratch.js';

function optionsFor(type, pattern) {
  return {
    model: modelOf({ v: type }),
    header: false,
    delimiter: '|',
    [type === 'DATE' ? 'date' : 'datetime']: pattern,
  };
}

describe('Date patterns', () => {
  const scratch = useScratch();

  for (const [type, pattern, text, v] of [
    ['DATE', 'dd/MM/yyyy', '10/03/2024', '2024-03-10'],
    ['DATE', 'yyyy-dd-MM', '2024-10-03', '2024-03-10'],
    ['DATE', 'yyyyMMdd', '00010203', '0001-02-03'],
    ['DATE', 'M/d/yy', '3/1/69', '1969-03-01'],
    ['DATE', 'M/d/yy', '12/31/68', '2068-12-31'],
    ['DATE', 'yyyy年M月d日', '2024年3月10日', '2024-03-10'],
    ['DATE', 'EEE, d MMM yyyy', 'Sun, 10 Mar 2024', '2024-03-10'],
    ['DATE', 'MMMM d, yyyy', 'September 5, 1900', '1900-09-05'],
    ['DATETIME', 'yyyyMMddHHmmssSSS', '20240310023000120', '2024-03-10 02:30:00.12'],
    ['DATETIME', "yyyy-MM-dd'T'HH:mm:ss.SSSSSS", '2024-03-10T02:30:00.000001', '2024-03-10 02:30:00.000001'],
    ['DATETIME', 'MM/dd/yyyy hh:mm a', '03/10/2024 12:05 AM', '2024-03-10 00:05:00'],
    ['DATETIME', 'MM/dd/yyyy hh:mm a', '03/10/2024 12:05 PM', '2024-03-10 12:05:00'],
    ['TIMESTAMPTZ', 'dd/MMM/yyyy:HH:mm:ss Z', '10/Mar/2024:07:30:00 +0000', '2024-03-10T07:30:00Z'],
  ]) {
    it(`reads and writes ${text} as ${pattern}`, async () => {
      assert.deepEqual(await decodeCsv(text, optionsFor(type, pattern)), [{ v }]);
      assert.equal(String(await encodeCsv([{ v }], optionsFor(type, pattern))), `${text}\n`);
    });
  }

  for (const [type, pattern, value] of [
    ['DATE', 'dd/MM/yyyy', '30/02/2024'],
    ['DATE', 'dd/MM/yyyy', '10/03/24'],
    ['DATE', 'dd/MM/yyyy', '10/03/2024 tail'],
    ['DATE', 'dd/MM/yyyy', '2024-03-10'],
    ['DATETIME', 'MM/dd/yyyy hh:mm a', '03/10/2024 13:05 PM'],
    ['DATETIME', 'yyyy/MM/dd HH:mm', '2024/03/10 24:00'],
  ]) {
    it(`refuses ${value} as ${pattern}`, () =>
      refuses(decodeCsv(value, optionsFor(type, pattern)), { code: 'BAD_VALUE', line: 1, value }));
  }

  it('respells a file, and counts what the new pattern cuts off', async () => {
    const source = scratch.write('in.csv', 'day,at\n10/03/2024,2024-03-10 02:30:15\n');
    const out = { date: 'yyyyMMdd', datetime: 'yyyy/MM/dd HH:mm' };
    const summary = await copy(source, scratch.path('out.csv'), { in: { date: 'dd/MM/yyyy' }, out });
    assert.equal(scratch.read('out.csv'), 'day,at\n20240310,2024/03/10 02:30\n');
    assertWarnings(summary, /"at".*1 value/);
  });
});
