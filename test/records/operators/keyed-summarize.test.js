import assert from 'node:assert/strict';
import { summarize, update } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { times } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';
import { copied, piped, typed } from './keyed-support.js';

const ALL = {
  n: { count: true },
  some: { count: 'v' },
  sum: { sum: 'v' },
  min: { min: 'v' },
  max: { max: 'v' },
  any: { any: 'v' },
};

const recordsOf = (values) => values.map((v) => ({ v }));

async function fold(name, type, values) {
  const source = type ? typed({ v: type }, recordsOf(values)) : recordsOf(values);
  return (await piped(source, summarize({ columns: { v: { [name]: 'v' } } })))[0].v;
}

describe('summarize', () => {
  const scratch = useScratch();

  it("gives the groups in key order, by SQL's rules for NULL", async () => {
    const csv = 'k,v\n10,\n9,\n9,9.5\n,0.1\n9,10.25\n,0.2\n';
    assert.equal(
      (await copied(scratch, csv, summarize({ key: 'k', columns: ALL }))).csv,
      'k,n,some,sum,min,max,any\n,2,2,0.3,0.1,0.2,0.1\n9,3,2,19.75,9.5,10.25,9.5\n10,1,0,,,,\n',
    );
  });

  it('gives one row without a key, even of no records, and none with a key', async () => {
    const none = { n: 0n, some: 0n, sum: null, min: null, max: null, any: null };
    assert.deepEqual(await piped([], summarize({ columns: ALL })), [none]);
    assert.deepEqual(await piped([], summarize({ key: 'k', columns: ALL })), []);
    assert.equal(
      (await copied(scratch, 'v\n', summarize({ columns: ALL }))).csv,
      'n,some,sum,min,max,any\n0,0,,,,\n',
    );
  });

  it('sums exactly', async () => {
    assert.equal(await fold('sum', 'INT', [2 ** 31 - 1, 2 ** 31 - 1]), 4294967294n);
    assert.equal(await fold('sum', 'LONG', [2n ** 63n - 1n, 5n, -6n]), 2n ** 63n - 2n);
    assert.equal(
      await fold('sum', 'DECIMAL', ['99999999999999999999.9', '0.100']),
      '100000000000000000000.000',
    );
    assert.equal(await fold('sum', 'DECIMAL', ['-0.05', '0.05']), '0.00');
    assert.equal(await fold('sum', 'DECIMAL', ['-0.05', '0.01']), '-0.04');
    assert.equal(await fold('sum', 'DOUBLE', [0.5, 0.25]), 0.75);
  });

  it('sums in the form of the values where there is no model', async () => {
    assert.equal(await fold('sum', undefined, [0.1, 0.2]), 0.3);
    assert.equal(await fold('sum', undefined, [1, 2n]), 3n);
    assert.equal(await fold('sum', undefined, [2 ** 53 - 1, 2]), 2n ** 53n + 1n);
    assert.equal(await fold('sum', undefined, ['1.10', 2n, 1e-7]), '3.1000001');
    assert.equal(await fold('sum', undefined, [1, Infinity]), Infinity);
    assert.equal(await fold('sum', undefined, [-Infinity, Infinity, 1]), NaN);
  });

  it('refuses a sum that a LONG cannot hold', async () => {
    await refuses(fold('sum', 'LONG', [2n ** 63n - 1n, 1n]), {
      code: 'BAD_VALUE',
      value: '9223372036854775808',
    });
  });

  it('states the types of its results', async () => {
    const sums = Object.fromEntries(['i', 'f', 'd'].map((name) => [name, { sum: name }]));
    const operator = summarize({ key: 'k', columns: { ...sums, n: { count: true }, max: { max: 'i' } } });
    const columns = {
      k: 'DATE',
      i: { type: 'BYTE', nullable: false },
      f: 'FLOAT',
      d: { type: 'DECIMAL', precision: 4, scale: 2 },
    };
    await piped(typed(columns, []), operator);
    assert.deepEqual(
      (await operator.describe()).columns.map(({ type, precision, scale, nullable }) =>
        [type, precision, scale, nullable].filter((part) => part !== undefined).join(' '),
      ),
      ['DATE', 'LONG', 'DOUBLE', 'DECIMAL 38 2', 'LONG', 'BYTE'],
    );
  });

  it('compares by value', async () => {
    const instants = ['2024-01-01T00:00:00Z', '2024-01-01T00:00:00.5Z'];
    assert.equal(await fold('max', 'TIMESTAMPTZ', instants), instants[1]);
    assert.equal(await fold('max', 'TEXT', ['\u{1F600}', '\uFFFD']), '\u{1F600}');
    assert.equal(await fold('min', 'DECIMAL', ['-9.5', '-10', '-10.01', '0']), '-10.01');
    assert.equal(await fold('max', 'DOUBLE', [1e300, 9e253, 9e254, -Infinity]), 1e300);
    assert.equal(await fold('min', 'DOUBLE', [NaN, -1e300, -9e253, -9e254]), -1e300);
    const counts = await piped(
      recordsOf([7, '007', 7n, null, undefined]),
      summarize({ key: 'v', columns: { n: { count: true } } }),
    );
    assert.deepEqual(counts, [
      { v: null, n: 2n },
      { v: 7, n: 2n },
      { v: '007', n: 1n },
    ]);
  });

  it('rejects a record with a bad value, and counts it nowhere', async () => {
    const operator = summarize({ key: 'k', columns: { n: { count: true }, sum: { sum: 'v' } } });
    const { csv, rejects } = await copied(scratch, 'k,v\na,1.5\nb,n/a\na,2\n', operator);
    assert.equal(csv, 'k,n,sum\na,2,3.5\n');
    assert.deepEqual(rejects, ['3 BAD_VALUE "n/a" is not a decimal number']);
  });

  it("gives a summary the position of its group's first record", async () => {
    const fail = update(({ k }) => assert.equal(k, 'a'));
    await refuses(copied(scratch, 'k\na\nb\nb\n', [summarize({ key: 'k', columns: {} }), fail]), { line: 3 });
  });

  it('refuses groups past its memory limit, but not many records in few groups', async () => {
    const run = (make) => piped(times(20_000, make), summarize({ key: 'k', columns: ALL, maxMegabytes: 1 }));
    await refuses(
      run((v) => ({ k: v, v })),
      { code: 'OPERATOR', message: /more than 1 MB.*maxMegabytes/ },
    );
    assert.equal((await run((v) => ({ k: v % 3, v }))).length, 3);
  });

  it('refuses columns that it cannot make', async () => {
    for (const columns of [
      undefined,
      {},
      { a: 'sum' },
      { a: { avg: 'v' } },
      { a: { sum: true } },
      { a: { min: 'v', max: 'v' } },
    ])
      assert.throws(() => summarize({ columns }), { code: 'USAGE' });
    for (const columns of [{ a: { sum: 'w' } }, { a: { sum: 'v' } }, { V: { count: true } }])
      await refuses(piped(typed({ v: 'DATE' }, []), summarize({ key: 'v', columns })), {
        code: 'COLUMN_MISMATCH',
      });
  });
});
