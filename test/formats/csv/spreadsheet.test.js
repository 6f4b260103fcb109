import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { assertWarnings } from '../../support/assertions.js';
import { decodeCsv, encodeCsv, modelOf } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';

describe('CSV for a spreadsheet', () => {
  const scratch = useScratch();
  const out = { spreadsheet: true };

  it('has a byte-order mark and CRLF, and no formula', async () => {
    const csv = '=a,b\n=1+1,-5\n+x,-1.5e-7\n-2+3,é\n@SUM(A1),\n" =1","\tx"\n＝1,a=b\n';
    const summary = await copy(scratch.write('in.csv', csv), scratch.path('out.csv'), { out });
    assert.equal(
      scratch.read('out.csv'),
      "\ufeff'=a,b\r\n'=1+1,-5\r\n'+x,-1.5e-7\r\n'-2+3,é\r\n'@SUM(A1),\r\n' =1,'\tx\r\n'＝1,a=b\r\n",
    );
    assertWarnings(summary, /the header.*\(1 value\)/, /"=a".*formula \(6 values\)/, /"b".*\(1 value\)/);
  });

  it('counts the numbers that Excel will change, and writes them whole', async () => {
    const csv = 'v\n007\n9007199254740993\n0.5\n123456789012345\n';
    const summary = await copy(scratch.write('in.csv', csv), scratch.path('out.csv'), { out });
    assert.equal(scratch.read('out.csv'), `\ufeff${csv.replaceAll('\n', '\r\n')}`);
    assertWarnings(summary, /leading zeros.*\(2 values\)/);
  });

  it('writes decimal commas in numbers only', async () => {
    const model = modelOf({ a: 'DECIMAL', b: 'DOUBLE', c: 'TEXT' });
    const records = [{ a: '-1.50', b: -Infinity, c: '1.5' }];
    const options = { model, decimal: ',' };
    const forExcel = await encodeCsv(records, { ...options, ...out, delimiter: ';' });
    assert.equal(String(forExcel), "\ufeffa;b;c\r\n-1,50;'-Infinity;1.5\r\n");
    assert.deepEqual(await decodeCsv(await encodeCsv(records, options), options), records);
  });
});
