import assert from 'node:assert/strict';
import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { cuts, holdsFor, records, text } from '../../support/arbitraries.js';
import { cutAt, decodeCsv, encodeCsv, modelOf, times } from '../../support/records.js';
import { EVERY_TYPE, withFloatsRounded } from '../../support/samples.js';

function gridOf(cell) {
  return fc
    .integer({ min: 1, max: 4 })
    .chain((width) => fc.array(fc.array(cell, { minLength: width, maxLength: width }), { minLength: 1 }));
}

const quotedIfNeeded = fc
  .tuple(text, fc.boolean())
  .map(([cell, anyway]) =>
    anyway || /[",\r\n\ufeff]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell,
  );

const wellFormed = fc
  .tuple(
    gridOf(quotedIfNeeded),
    fc.array(fc.constantFrom('\n', '\r\n', '\r'), { minLength: 1 }),
    fc.boolean(),
  )
  .map(([rows, ends, endsLastLine]) => {
    const csv = rows.map((cells, row) => cells.join(',') + ends[row % ends.length]).join('');
    return endsLastLine ? csv : csv.replace(/\r?\n$|\r$/, '');
  });

const DIALECTS = [
  {},
  { delimiter: 'tab', null: '\\N' },
  { delimiter: ';', null: 'NULL', header: false },
  { delimiter: '||' },
  { delimiter: '表', null: 'NULL' },
  { quote: "'", header: false },
  { escape: '\\' },
  { charset: 'UTF-16' },
  { charset: 'UTF-16LE', header: false },
];

describe('Properties of CSV', () => {
  it('the scanner agrees with csv-parse on well-formed input cut at any byte [long]', () =>
    holdsFor([wellFormed, cuts], 500, async (csv, offsets) => {
      const expected = parse(csv, {
        record_delimiter: ['\r\n', '\n', '\r'],
        cast: (cell, { quoting }) => (cell === '' && !quoting ? null : cell),
      });
      const found = await decodeCsv(cutAt(csv, offsets), {
        header: false,
        guess: false,
        delimiter: ',',
        keepEmpty: true,
      });
      assert.deepEqual(found.map(Object.values), expected);
    }));

  for (const dialect of DIALECTS) {
    it(`text is read as it was written with ${JSON.stringify(dialect)} [long]`, () =>
      holdsFor(
        [gridOf(fc.option(text)), fc.constantFrom('lf', 'crlf', 'cr'), cuts],
        60,
        async (rows, lineEnd, offsets) => {
          const names = times(rows[0].length, (number) => `column${number}`);
          const written = rows.map((cells) => Object.fromEntries(names.map((name, at) => [name, cells[at]])));
          const model = modelOf(Object.fromEntries(names.map((name) => [name, 'TEXT'])));
          const csv = await encodeCsv(written, { ...dialect, lineEnd, model });
          assert.deepEqual(
            await decodeCsv(cutAt(csv, offsets), { ...dialect, guess: false, keepEmpty: true }),
            written,
          );
        },
      ));
  }

  it('every type is read as it was written', () =>
    holdsFor([records, cuts], 60, async (written, offsets) => {
      const csv = await encodeCsv(written, { model: EVERY_TYPE });
      const found = await decodeCsv(cutAt(csv, offsets), { model: EVERY_TYPE, keepEmpty: true });
      assert.deepEqual(withFloatsRounded(found), written);
    }));
});
