import assert from 'node:assert/strict';
import { refuses } from '../../support/assertions.js';
import { decodeCsv, encodeCsv, modelOf } from '../../support/records.js';
import { EVERY_TYPE, EXTREMES } from '../../support/samples.js';

// prettier-ignore
const WRITES = [
  ['NULL apart from empty text', [{ a: null, b: '', c: 'NULL', d: ' ' }], {}, 'a,b,c,d\n,"",NULL, \n'],
  ['a lone NULL as a blank line', [{ a: null }, { a: '' }], {}, 'a\n\n""\n'],
  ['quotes only where they are needed', [{ 'a,b': 'x"y', c: '1\n2', d: '\r', e: "\\'" }], {}, '"a,b",c,d,e\n"x""y","1\n2","\r",\\\'\n'],
  ["psql's end marker in quotes", [{ a: '\\.' }], {}, 'a\n"\\."\n'],
  ['a leading U+FEFF in quotes', [{ a: '\ufeffx' }], { header: false }, '"\ufeffx"\n'],
  ['the header of a model with no rows', [], { model: modelOf({ a: 'INT', b: 'TEXT' }) }, 'a,b\n'],
  ['names that could pass for another layout in quotes', [{ 'a;b': 'x;y', ' c': '|' }], {}, '"a;b"," c"\nx;y,|\n'],
  ['other delimiters in quotes, if there is one column', [{ a: 'x;y' }], {}, 'a\n"x;y"\n'],
  ['CRLF', [{ a: 1 }], { lineEnd: 'crlf' }, 'a\r\n1\r\n'],
  ['CR', [{ a: 1 }], { lineEnd: 'cr' }, 'a\r1\r'],
  ['tabs', [{ a: 'x,y', b: '\t' }], { delimiter: 'tab' }, 'a\tb\nx,y\t"\t"\n'],
  ['a long delimiter', [{ a: 'x|', b: 'y' }], { delimiter: '||' }, 'a||b\n"x|"||y\n'],
  ['another quote and an escape', [{ a: "it's", b: '"' }], { quote: "'", escape: '\\' }, "a,b\n'it\\'s',\"\n"],
  ['a NULL word, and that word as text', [{ a: null, b: 'NA' }], { null: 'NA' }, 'a,b\nNA,"NA"\n'],
  ['words for booleans', [{ a: true, b: false, c: 'true' }], { true: 'Y', false: 'N' }, 'a,b,c\nY,N,true\n'],
  [
    'the canonical text of JavaScript values',
    [{ a: 9007199254740993n, b: 1.5, c: NaN, d: -Infinity, e: new Date(1710055800120), f: Buffer.of(0, 255) }],
    { header: false },
    '9007199254740993,1.5,NaN,-Infinity,2024-03-10T07:30:00.12Z,\\x00ff\n',
  ],
];

describe('Writing CSV', () => {
  for (const [title, records, options, expected] of WRITES) {
    it(`writes ${title}`, async () => assert.equal(String(await encodeCsv(records, options)), expected));
  }

  it('keeps the extremes of every type', async () => {
    const options = { model: EVERY_TYPE };
    assert.deepEqual(
      await decodeCsv(await encodeCsv(EXTREMES, options), { ...options, keepEmpty: true }),
      EXTREMES,
    );
  });

  it('refuses a value that needs quotes when there are none', () =>
    refuses(encodeCsv([{ a: 'x' }, { a: 'y,z' }], { quote: '' }), {
      code: 'BAD_VALUE',
      line: 2,
      column: 'a',
    }));
});
