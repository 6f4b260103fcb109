import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { assertWarnings } from '../../support/assertions.js';
import { modelOf, writeAll } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';
import { encoded, linesOf, recordsOf } from './support.js';

describe('Writing JSON Lines', () => {
  const scratch = useScratch();

  // prettier-ignore
  const STORED = {
    BOOLEAN: [[true, 'true'], [null, 'null']],
    LONG: [[-9223372036854775808n, '-9223372036854775808']],
    DECIMAL: [['12345678901234567890.10', '12345678901234567890.10'], ['NaN', '"NaN"']],
    DOUBLE: [[1e21, '1e+21'], [-0, '-0'], [NaN, '"NaN"'], [-Infinity, '"-Infinity"']],
    TEXT: [['', '""'], ['"\\/\n\0\x1f表😀', String.raw`"\"\\/\n\u0000\u001f表😀"`]],
    JSON: [['{"b": 1.10,\r\n"a": "\\n"}', '{"b": 1.10,  "a": "\\n"}'], ['"x"', '"x"']],
    DATE: [['2024-02-29', '"2024-02-29"'], ['infinity', '"infinity"']],
    TIMESTAMPTZ: [['2024-02-29T09:15:00Z', '"2024-02-29T09:15:00Z"']],
    BINARY: [[Buffer.of(0, 0xff), String.raw`"\\x00ff"`]],
  };

  for (const [type, pairs] of Object.entries(STORED)) {
    it(`stores ${type}`, async () => {
      const bytes = await encoded(
        pairs.map(([v]) => ({ v })),
        { model: modelOf({ v: type }) },
      );
      assert.equal(bytes.toString(), linesOf(...pairs.map(([, text]) => `{"v":${text}}`)));
    });
  }

  it('escapes keys, and follows lineEnd and date', async () => {
    const options = { model: modelOf({ 'a"\n': 'DATE', b: 'INT' }), lineEnd: 'crlf', date: 'dd"MM"yyyy' };
    const bytes = await encoded([{ 'a"\n': '2024-02-29', b: null }], options);
    assert.equal(bytes.toString(), `${String.raw`{"a\"\n":"29\"02\"2024","b":null}`}\r\n`);
  });

  it('has room for text that is all escapes', async () => {
    const v = '\x01'.repeat(300_000);
    assert.ok((await encoded([{ v }])).toString() === `${JSON.stringify({ v })}\n`);
  });

  it('counts JSON null, which it cannot tell from NULL', async () => {
    const records = [{ v: ' null' }, { v: null }, { v: '[null]' }];
    const result = await writeAll(scratch.path('out.jsonl'), records, { model: modelOf({ v: 'JSON' }) });
    assertWarnings(result, /"v": JSON null .* \(1 value\)/);
  });

  it('escapes what a charset lacks or would change', async () => {
    const records = [{ 'é😀': '表¥"～〜' }];
    for (const charset of ['Shift_JIS', 'Windows-31J', 'ISO-2022-JP', 'Latin-1', 'UTF-16'])
      assert.deepEqual(await recordsOf(await encoded(records, { charset }), { charset }), records);
    const latin1 = await encoded([{ v: 'é表' }], { charset: 'Latin-1' });
    assert.equal(latin1.toString('latin1'), '{"v":"é\\u8868"}\n');
  });

  it('gives CSV its guessed types', async () => {
    await copy(scratch.write('in.csv', 'n,zip,ok\n19.90,007,true\n,"",\n'), scratch.path('out.jsonl'));
    assert.equal(
      scratch.read('out.jsonl'),
      linesOf('{"n":19.90,"zip":"007","ok":true}', '{"n":null,"zip":"","ok":null}'),
    );
  });
});
