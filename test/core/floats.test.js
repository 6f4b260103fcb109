import assert from 'node:assert/strict';
import { singleRow } from '../../dist/lib/core/batch.js';
import { floatCheck } from '../../dist/lib/core/checks/float.js';
import { doubleValue, floatValue } from '../../dist/lib/core/floats/read.js';
import { doubleText, floatText, nearestFloat } from '../../dist/lib/core/floats/text.js';
import { writeDouble, writeFloat } from '../../dist/lib/core/floats/write.js';
import { doubles, spellings } from '../support/floats.js';

function written(write, value) {
  const bytes = Buffer.alloc(25);
  return bytes.toString('latin1', 0, write(bytes, 0, value));
}

/** What a check makes of a cell: its canonical text, or the refusal. */
function checked(check, text) {
  const batch = singleRow();
  batch.rewrite(0, text);
  return check.isCanonical(batch.bytes, 0, batch.used) ? text : (check.repair(batch, 0) ?? batch.text(0));
}

for (const [tag, count] of [
  ['', 100],
  [' [long]', 4000],
]) {
  describe(`Floats on bytes, with ${5 * count} values${tag}`, () => {
    it('are written as their strings are', () => {
      for (const value of doubles(5 * count)) {
        assert.equal(written(writeDouble, value), doubleText(value));
        assert.equal(written(writeFloat, Math.fround(value)), floatText(Math.fround(value)));
      }
    });

    it('are read as Number reads them', () => {
      for (const value of doubles(count))
        for (const text of spellings(value)) {
          assert.equal(doubleValue(Buffer.from(text), 0, text.length), Number(text), text);
          assert.equal(floatValue(Buffer.from(text), 0, text.length), nearestFloat(Number(text), text), text);
        }
    });

    for (const type of ['DOUBLE', 'FLOAT'])
      it(`are checked as a ${type} like the same text after a space, which is checked as a string`, () => {
        const check = floatCheck({ type }, {});
        for (const value of doubles(count / 4))
          for (const text of [...spellings(value), ...spellings(Math.fround(value))])
            assert.equal(checked(check, text), checked(check, ` ${text}`), text);
      });
  });
}

describe('A float check', () => {
  it('takes each power of two as a FLOAT, in the digits of a DOUBLE', () => {
    const check = floatCheck({ type: 'FLOAT' }, {});
    for (let power = -149; power <= 127; power++)
      assert.equal(checked(check, String(2 ** power)), floatText(2 ** power));
  });

  it('refuses what only starts like a number', () => {
    const check = floatCheck({ type: 'DOUBLE' }, {});
    for (const text of [
      '.',
      '-',
      '+',
      '-.',
      '1e',
      '1e+',
      '1.2.3',
      '1e5x',
      'e5',
      '--1',
      '1/',
      '1:',
      '0x10',
      '1e1.5',
    ])
      assert.equal(checked(check, text), 'is not a number', text);
  });
});
