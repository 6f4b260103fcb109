import { CR, equalTo, firstLane, LF, QUOTE, VECTOR } from './values/bytes';
import { setResult } from './values/results';

/**
 * Follows the quotes of CSV from `start`, up to the first end of a record at or after `least`, and returns that address,
 * or zero if `limit` comes first. An LF must be at `limit`, and the previous byte of the file before `start`. The results
 * are listed in `SplitFinder`.
 */
export function findRecordEnd(
  start: usize,
  limit: usize,
  least: usize,
  delimiter: u8,
  titleLines: i32,
  inQuotes: bool,
  lastClosed: usize,
  lineStart: usize,
): usize {
  let lines = 0;
  let found: usize = 0;
  for (let at = start; found === 0;) {
    const vector = v128.load(at);
    const plain = firstLane(
      v128.or(equalTo(vector, QUOTE), v128.or(equalTo(vector, LF), equalTo(vector, CR))),
    );
    at += plain;
    if (plain === VECTOR) continue;
    if (at >= limit) break;
    const before = load<u8>(at - 1);
    const byte = load<u8>(at++);
    if (byte === QUOTE) {
      if (inQuotes) lastClosed = at;
      const startsCell = before === delimiter || before === LF || before === CR;
      inQuotes = !inQuotes && lines >= titleLines && (startsCell || lastClosed === at - 1);
      continue;
    }
    if (byte === CR || before !== CR) lines++;
    if (byte === CR && load<u8>(at) === LF) continue;
    if (at >= least && !inQuotes && lines > titleLines) found = at;
    else lineStart = at;
  }
  setResult(0, lines);
  setResult(1, inQuotes as usize);
  setResult(2, lastClosed);
  setResult(3, lineStart);
  return found;
}
