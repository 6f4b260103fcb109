import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { byteByByte, decodeCsv, encodeCsv, modelOf, readAll } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';

const PARSERS = { 'the scanner': {}, 'the general parser': { comment: '#' } };

describe('Quotes that do not follow RFC 4180', () => {
  const scratch = useScratch();

  for (const [parser, options] of Object.entries(PARSERS)) {
    for (const cell of [
      '"x"y',
      String.raw`"say \"hi\""`,
      String.raw`"a \"b\", c"`,
      '"x"#y',
      String.raw`"5\""`,
    ]) {
      it(`${parser} refuses ${cell}, and names the options`, async () => {
        const expected = { code: 'BAD_RECORD', line: 2, message: /escape: .*quote: ''/ };
        for (const csv of [`a,b\n1,${cell}\n`, `a,b,\n1,${cell},\n`]) {
          await refuses(decodeCsv(csv, options), expected);
          await refuses(decodeCsv(byteByByte(csv), options), expected);
        }
      });
    }

    for (const [title, csv] of [
      ['between tabs', 'id\tv\n1\t"open\n2\tplain\n3\tsize 5"\n4\tx\n'],
      ['between pipes, with CRLF', 'id|v\r\n1|"open\r\n2|size 5"\r\n'],
      ['that ends in another column', 'id\tv\tw\n1\t"open\tx\n2\ty\tsize 5"\n'],
      ['of ditto marks', 'id\tv\n1\t"\n2\t"\n'],
    ]) {
      it(`${parser} refuses a quoted cell ${title} that swallows whole rows`, async () => {
        const expected = { code: 'BAD_RECORD', line: 2, message: /quote: ''/ };
        await refuses(decodeCsv(csv, options), expected);
        await refuses(decodeCsv(byteByByte(csv), options), expected);
      });
    }
  }

  it('reads such rows either way, once told', async () => {
    const path = scratch.write('in.tsv', 'v\n"open\nplain\nsize 5"\n');
    await refuses(readAll(path), { line: 2, message: /quote: ''/ });
    assert.deepEqual(await readAll(path, { quote: '' }), [{ v: '"open' }, { v: 'plain' }, { v: 'size 5"' }]);
    assert.deepEqual(await readAll(path, { quote: '"' }), [{ v: 'open\nplain\nsize 5' }]);
  });

  for (const [title, csv, v] of [
    ['lines that are no rows', 'k\tv\nx\t"a\nb"\n', 'a\nb'],
    ['another line end than its rows have', 'k\tv\r\nx\t"a\nb\tc"\r\n', 'a\nb\tc'],
    ['a doubled quote', 'k\tv\nx\t"a""\nb\tc"\n', 'a"\nb\tc'],
    ['quoted names', '"k"\t"v"\nx\t"a\nb\tc"\n', 'a\nb\tc'],
    ['commas', 'k,v\nx,"a\nb,c"\n', 'a\nb,c'],
  ]) {
    it(`reads a cell of several lines with ${title}`, async () => {
      assert.deepEqual(await decodeCsv(csv), [{ k: 'x', v }]);
    });
  }

  it('reads back its own cells that look like rows', async () => {
    for (const [delimiter, escape] of [['\t'], ['|'], ['\t', '\\']]) {
      const options = { delimiter, ...(escape && { escape }) };
      for (const records of [
        [
          { id: 1n, v: `open\n2${delimiter}plain\n3${delimiter}size 5` },
          { id: 4n, v: 'x' },
        ],
        [{ v: 'open\nplain\nsize 5' }],
      ])
        assert.deepEqual(await decodeCsv(await encodeCsv(records, options), options), records);
    }
  });

  it('sets only the row with a stray quote aside', async () => {
    const source = scratch.write('in.csv', 'a,b\n1,"x"y\n2,"z" \n');
    const { rejected } = await copy(source, scratch.path('out.csv'), { rejects: scratch.path('bad.jsonl') });
    assert.deepEqual([rejected, scratch.read('out.csv')], [1, 'a,b\n2,z \n']);
  });

  it('drops an escape only before a quote or itself', async () => {
    const csv = String.raw`a,b,c
"C:\new \"x\"",D:\raw\\,"\é\\\,"`;
    const expected = [{ a: String.raw`C:\new "x"`, b: 'D:\\raw\\\\', c: String.raw`\é\\,` }];
    assert.deepEqual(await decodeCsv(csv, { escape: '\\' }), expected);
    assert.deepEqual(await decodeCsv(byteByByte(csv), { escape: '\\' }), expected);
  });

  it("joins text after a closing quote in WindGate's dialect", async () => {
    const model = { ...modelOf({ a: 'TEXT' }), csv: {} };
    assert.deepEqual(await decodeCsv('"x"y\n', { model }), [{ a: 'xy' }]);
  });
});
