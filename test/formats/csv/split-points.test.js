import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { SplitFinder } from '../../../dist/lib/formats/csv/split-points.js';

const CELL = String.raw`(?:"(?:[^"]|"")*"(?!")[^,\r\n]*|(?!")[^,\r\n]*)`;
const RECORD = new RegExp(String.raw`${CELL}(?:,${CELL})*(?:\r\n|\r|\n)`, 'gy');

/** The line at each offset where a record ends. */
function recordEnds(text) {
  const ends = [...text.matchAll(RECORD)].map((match) => match.index + match[0].length);
  return new Map(ends.map((end) => [end, text.slice(0, end).split(/\r\n|\r|\n/).length]));
}

describe('The split points of CSV', () => {
  it('are ends of records, with their lines, wherever the blocks end', () => {
    const piece = fc.constantFrom(
      'a',
      'a cell that is longer than a vector',
      ',',
      '"',
      '""',
      '\n',
      '\r',
      '\r\n',
    );
    const pieces = fc.array(piece, { maxLength: 60, size: 'max' });
    let count = 0;
    fc.assert(
      fc.property(pieces, fc.integer({ min: 1, max: 90 }), (parts, blockBytes) => {
        const bytes = Buffer.from(parts.join(''));
        const ends = recordEnds(parts.join(''));
        const finder = new SplitFinder(',', 0, 1);
        for (let at = 0; at < bytes.length; at += blockBytes) {
          for (const { offset, line } of finder.pointsIn(bytes.subarray(at, at + blockBytes))) {
            assert.equal(line, ends.get(offset));
            count++;
          }
        }
      }),
      { numRuns: 500, seed: 1 },
    );
    assert.ok(count > 100);
  });
});
