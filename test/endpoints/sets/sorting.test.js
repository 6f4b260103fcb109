import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { BatchBuilder } from '../../../dist/lib/core/batch-builder.js';
import { ordinalOf } from '../../../dist/lib/core/ordinal.js';
import { ExternalSort } from '../../../dist/lib/core/sort/external-sort.js';
import { RowSorter } from '../../../dist/lib/core/sort/row-sorter.js';
import { sortKeyEncoder } from '../../../dist/lib/core/sort/sort-key.js';

const { signal } = new AbortController();

/** Each list of canonical values is in order; those in an inner list are equal. */
const ORDERED = {
  TEXT: ['', '\0', 'A', 'a', 'a\0', 'ab', '\uFFFD', '😀', '😀'.repeat(40_000)],
  LONG: ['-9223372036854775808', '-10', '-9', '0', '9', '10', '100', '9007199254740992', '9007199254740993'],
  DECIMAL: [
    '-Infinity',
    '-10.5',
    ['-10', '-10.00'],
    '-0.01',
    ['0', '0.0'],
    '0.05',
    ['1.5', '1.50'],
    '1.51',
    '10',
    'Infinity',
    'NaN',
  ],
  DOUBLE: ['-Infinity', '-1e+21', '-1.5', ['0', '-0'], '1e-7', '2', '1e+21', 'Infinity', 'NaN'],
  BOOLEAN: ['false', 'true'],
  DATE: [
    '-infinity',
    '0002-01-01 BC',
    '0001-01-01 BC',
    '1969-12-31',
    '1970-01-01',
    '10000-01-01',
    'infinity',
  ],
  TIME: [
    '-100:00:00',
    '-00:00:01.5',
    '-00:00:01',
    '-00:00:00.5',
    '00:00:00',
    '00:00:00.5',
    '23:00:00',
    '100:00:00',
  ],
  TIMESTAMPTZ: [
    '1969-12-31T23:59:59Z',
    '1969-12-31T23:59:59.5Z',
    '2024-01-01T00:00:00Z',
    '2024-01-01T00:00:00.000000001Z',
  ],
};

describe('sorting rows', () => {
  for (const [type, levels] of Object.entries(ORDERED)) {
    const ranked = [null, ...levels].flatMap((level, rank) => [level].flat().map((text) => ({ text, rank })));

    it(`orders ${type} by value and keeps ties, however small the runs${type === 'TEXT' ? ' [long]' : ''}`, () =>
      fc.assert(
        fc.asyncProperty(
          fc.array(fc.tuple(fc.nat(2), fc.constantFrom(...ranked)), { maxLength: 60, size: 'max' }),
          fc.boolean(),
          fc.constantFrom(100, 500, 1e7),
          async (rows, descending, runBytes) => {
            const sorter = new RowSorter(
              [{ name: 'v', type }],
              [{ index: 0, descending }],
              new ExternalSort(runBytes, 3),
            );
            const builder = new BatchBuilder({ name: 'rows', unit: 'row' }, 1);
            rows.forEach(([, { text }], line) => (builder.add(text), builder.endRow(line)));
            await sorter.add(
              builder.take(),
              rows.map(([group]) => group),
            );
            const sorted = [];
            for await (const { group, batches } of sorter.groups(signal))
              for await (const batch of batches)
                batch.lines.forEach((line, row) => sorted.push([group, batch.text(2 * row), line]));
            await sorter.close();
            const expected = rows
              .map(([group, value], line) => ({ group, ...value, line }))
              .toSorted((a, b) => a.group - b.group || (descending ? -1 : 1) * (a.rank - b.rank));
            assert.deepEqual(
              sorted,
              expected.map(({ group, text, line }) => [group, text, line]),
            );
          },
        ),
        { numRuns: 25 },
      ));
  }
});

function assertOrdered(levels, keyOf) {
  const keys = levels.map((level) => [...new Set([level].flat().map((text) => keyOf(text)))]);
  assert.deepEqual(keys.flat().toSorted(), [...new Set(keys.map(([key]) => key))]);
}

describe('the sort key of one value', () => {
  for (const [type, levels] of Object.entries(ORDERED))
    it(`orders ${type} as rows are ordered`, () => assertOrdered(levels, sortKeyEncoder(type, 'k')));

  it('orders numbers of hundreds of digits', () => {
    const numbers = [253, 254, 255, 256, 600].map((length) => '9'.repeat(length));
    assertOrdered(
      [...numbers.map((text) => `-${text}`).toReversed(), ...numbers],
      sortKeyEncoder('DECIMAL', 'k'),
    );
  });

  it('takes any spelling of a number or an instant as an ordinal', () => {
    assertOrdered(
      [
        '-inf',
        '-1e999999999',
        ['-1.50', '-15e-1'],
        ['0', '-0.0'],
        '1e-400',
        [' 7', '007', '+7.'],
        '1e21',
        ['x', 'NaN'],
      ],
      (text) => ordinalOf('number', text),
    );
    assertOrdered(
      [
        '-infinity',
        ['2024-01-01', '2024-01-01T09:00+09'],
        '2024-01-01 00:00:00.5',
        ['2024-02-30', '10:00', ''],
      ],
      (text) => ordinalOf('moment', text),
    );
  });
});
