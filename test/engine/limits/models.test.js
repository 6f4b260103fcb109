import assert from 'node:assert/strict';
import { truncateSync } from 'node:fs';
import { assertSucceeded } from '../../support/processes.js';
import { times } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';
import { assertRefusal, cappedCopy } from './capped.js';

const each = (count, make) => times(count, make).join(' ');
const properties = (count) => each(count, (at) => `p${at} : INT;`);

describe('Under a cap on memory, DMDL', () => {
  const scratch = useScratch();
  const flags = ['--model', 'm.dmdl#m'];
  const refused = (message) =>
    assertRefusal({ from: scratch.write('a.csv', 'p1\n1\n'), flags, status: 2, message }, scratch);

  it('is refused for a file of 4 GiB', () => {
    truncateSync(scratch.write('m.dmdl', ''), 2 ** 32);
    return refused(/m\.dmdl.* larger than 16 MiB/);
  });

  for (const [what, text, message] of [
    ['millions of symbols', () => ';'.repeat(16e6), /column 1000001: .* at most 1000000 words/],
    ['deep braces', () => `@a(b = ${'{'.repeat(100_000)}`, /line 1, .* 100 /],
    ['a long chain of models', () => `m = m1; ${each(20_000, (at) => `m${at} = m${at + 1};`)}`, /100 deep/],
    [
      'a long chain of collections',
      () => `m = { p1 : INT; ${each(20_000, (at) => `c${at} = c${at + 1};`)} };`,
      /too many collections/,
    ],
    ['32,769 properties', () => `m = { ${properties(32_769)} };`, /at most 32768 properties/],
    [
      'a wide model that many include',
      () => `m = { ${properties(30_000)} }; ${each(30_000, (at) => `m${at} = m;`)}`,
      /line 1, .* more than 2000000 members/,
    ],
    [
      'a long list that many collections name',
      () => `m = { p1 : INT; c = {${'p1,'.repeat(100_000)}}; ${each(100_000, (at) => `c${at} = c;`)} };`,
      /line 1, .* more than 2000000 members/,
    ],
  ]) {
    it(`is refused for ${what} [long]`, () => {
      scratch.write('m.dmdl', text());
      return refused(message);
    });
  }

  it("may give WindGate's CSV the most columns, with one that the file lacks [long]", async () => {
    scratch.write(
      'm.dmdl',
      `@windgate.csv m = { @windgate.csv.line_number n : INT; ${properties(32_767)} };`,
    );
    const row = times(32_767, String).join();
    const args = [scratch.write('a.csv', `${row}\n`), 'b.csv', '--in', 'model=m.dmdl'];
    assertSucceeded(await cappedCopy(args, scratch));
    assert.ok(scratch.read('b.csv').endsWith(`,p32767\n1,${row}\n`));
  });
});
