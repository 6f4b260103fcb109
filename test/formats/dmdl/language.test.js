import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { loadModel } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { times } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';

const shapeOf = ({ columns }) => columns.map(({ name, type }) => `${name}:${type}`).join(' ');

const SALES = 'sale = { item : INT; count : SHORT; rate : FLOAT; }; item = { id : INT; name : TEXT; };';

/** Each defines the model `m`. */
const MODELS = {
  'every basic type': [
    'm = { a:BOOLEAN; b:BYTE; c:SHORT; d:INT; e:LONG; f:FLOAT; g:DOUBLE; h:DECIMAL; i:TEXT; j:DATE; k:DATETIME; };',
    'a:BOOLEAN b:BYTE c:SHORT d:INT e:LONG f:FLOAT g:DOUBLE h:DECIMAL i:TEXT j:DATE k:DATETIME',
  ],
  'comments, descriptions and a byte-order mark': [
    '\ufeff-- one\n// two\r/* three\n /* */ "a\nmodel" m = { "an \\"a\\"" a1_2b : INT; };',
    'a1_2b:INT',
  ],
  'keywords as names': [
    'joined = { true : INT; }; m = joined + { projective : INT; };',
    'true:INT projective:INT',
  ],
  'forward references and repeats': [
    'm = p + q + { c : DATE; }; projective p = { a : INT; }; q = { b : TEXT; a : INT; };',
    'a:INT b:TEXT c:DATE',
  ],
  'a join of whole sides': [
    `${SALES} joined m = sale % item + item % id;`,
    'item:INT count:SHORT rate:FLOAT id:INT name:TEXT',
  ],
  'a join with renames and a shared key': [
    `${SALES} joined m = sale -> { item -> id; count -> sold; } % id + item % id;`,
    'id:INT sold:SHORT name:TEXT',
  ],
  'a summary': [
    `${SALES} summarized m = sale => { any item -> k; sum count => a; sum rate -> b; count rate -> c; max count -> d; } % k;`,
    'k:INT a:LONG b:DOUBLE c:LONG d:SHORT',
  ],
  collections: [
    'o = { a : INT; xs = {a}; }; m = { a : INT; b : INT; l = {a, b,}; k : {:INT} = {"x": a}; e : {TEXT} = {}; n : {:INT} = {:}; s = l; t = o.xs; };',
    'a:INT b:INT',
  ],
  'a collection that a projective model left open': [
    'projective p = { xs : {INT}; }; m = p + { a : INT; xs = {a}; };',
    'a:INT',
  ],
};

/** The error is at the caret, which is no part of the file. */
const ERRORS = [
  ['m = { a : INT ^};', /expected ";", but found "}"/],
  ['m = { a : INT; }^', /found the end of the file/],
  ['m = {^};', /expected a name/],
  ['m = {\r\n  a : ^STRING;\r\n};', /neither a type nor a name/],
  ['"two\nlines" ^a__b = { a : INT; };', /neither a type nor a name/],
  ['m = ^# x', /no meaning/],
  ['^/* m', /never closed/],
  ['^"m', /never closed/],
  ['"a^\\q" m = { a : INT; };', /not a valid escape/],
  ['@x(a = ^01) m = { a : INT; };', /leading zero/],
  [`@x(a = ${'{'.repeat(101)}^${'{'.repeat(100_000)}`, /nest more than 100/],
  ['m = ^n;', /no model n/],
  ['m = n; n = ^m;', /m -> n -> m/],
  [`${times(99, (n) => `m${n} = m${n + 1};`).join('')} m100 = ^m101;`, /more than 100 deep/],
  ['m = { a : INT; }; ^m = { b : INT; };', /also defined at/],
  ['m = { a : ^n; };', /not a type/],
  ['n = { a : INT; }; m = n + { ^a : INT; };', /defined twice/],
  ['n = { a : INT; }; m = { a : TEXT; } + ^n;', /INT in n, but TEXT/],
  [`${SALES} joined m = sale % item + item % id + ^item;`, /two sides/],
  [`${SALES} joined m = sale % item + ^item % name;`, /keys differ/],
  [`${SALES} joined m = sale -> { item -> a; } % ^item + item % id;`, /no property item/],
  [`${SALES} joined m = sale % item + ^sale % item;`, /both sides have count/],
  [`${SALES} summarized m = item => { sum ^name -> a; };`, /no sum/],
  [`${SALES} summarized m = item => { ^avg id -> a; };`, /not any, min/],
  ['m = { a : INT; ^xs : {INT}; };', /needs a body/],
  ['m = { a : INT; ^xs = {}; };', /needs a type/],
  ['m = { a : INT; b : TEXT; ^xs = {a, b}; };', /list of INT/],
  ['m = { a : INT; xs = {^1: a}; };', /must be a string/],
  ['m = { a : INT; xs = {^b}; };', /no property b/],
  ['m = { a : INT; xs = ^xs; };', /refers to itself/],
  ['m = { a : INT; @^windgate.csv.ignore xs = {a}; };', /no attributes/],
  ['@windgate.csv(^has_headers = TRUE) m = { a : INT; };', /did you mean has_header\?/],
  ['@windgate.csv(has_header = ^"true") m = { a : INT; };', /TRUE or FALSE/],
  ['@windgate.csv(date = ^"") m = { a : INT; };', /not empty/],
  ['@namespace(value = ^"a.b") m = { a : INT; };', /without quotes/],
  ['@^windgate.cvs m = { a : INT; };', /did you mean windgate.csv\?/],
  ['@^windgate.csv.ignore m = { a : INT; };', /belongs on a property/],
  ['@windgate.stream_format(type = ^"csv") m = { a : INT; };', /must be "tsv"/],
  ['@^windgate.jdbc.table m = { a : INT; };', /needs the element name/],
  ['@^windgate.jdbc.table(name = "T") m = { a : INT; };', /needs a property with/],
  [
    '^m = { @windgate.column(value = "A") a : INT; @windgate.column(value = "A") b : INT; };',
    /two columns "A"/,
  ],
  ['m = { @^windgate.csv.line_number a : TEXT; };', /INT or LONG/],
  ['m = { @windgate.csv.ignore @^windgate.csv.field a : TEXT; };', /only one/],
  ['m = { @windgate.csv.field(quote = ^"never") a : TEXT; };', /"always"/],
  ['m = { @windlass.column(type = ^"UUID") a : INT; };', /needs a property of TEXT/],
  ['m = { @windlass.column(length = ^3) a : INT; };', /does not apply to INT/],
  ['m = { @windlass.column(precision = 2, scale = ^3) a : DECIMAL; };', /at most 2/],
  ['@windlass.key(columns = {^b}) m = { a : INT; };', /no property b/],
];

describe('DMDL', () => {
  const scratch = useScratch();
  const load = (text) => loadModel(`${scratch.write('m.dmdl', text)}#m`);

  for (const [name, [text, shape]] of Object.entries(MODELS)) {
    it(`reads ${name}`, async () => assert.equal(shapeOf(await load(text)), shape));
  }

  for (const [marked, message] of ERRORS) {
    it(`refuses ${JSON.stringify(marked.slice(-60))}`, () => {
      const lines = marked.slice(0, marked.indexOf('^')).split('\n');
      const [line, column] = [lines.length, String(lines.at(-1).length + 1)];
      const where = `m.dmdl, line ${line}, column ${column}: `;
      return refuses(load(marked.replace('^', '')), {
        code: 'USAGE',
        source: scratch.path('m.dmdl'),
        line,
        column,
        message: new RegExp(`${where}.*${message.source}`),
      });
    });
  }

  it('puts the attributes in the model as plain data', async () => {
    const model = await load(String.raw`
      @namespace(value = shop.sales) @auto_projection
      @windgate.jdbc.table(name = "SALE") @windgate.csv(true = "\u0059\0101\t",) @windlass.key(columns = {id})
      m = {
        @windgate.jdbc.column(name = "ID") @windlass.column(name = "Sale ID", type = "UUID", nullable = FALSE) id : TEXT;
        @windgate.csv.field(name = "Sum", quote = "always") @windlass.column(precision = 12, scale = 2) sum : DECIMAL;
      };`);
    assert.deepEqual(model, {
      name: 'm',
      columns: [
        { name: 'Sale ID', type: 'UUID', nullable: false, sqlName: 'ID' },
        { name: 'sum', type: 'DECIMAL', precision: 12, scale: 2, csv: { name: 'Sum', alwaysQuoted: true } },
      ],
      key: ['Sale ID'],
      table: 'SALE',
      csv: { true: 'YA\t' },
    });
  });

  it("inherits a property's attributes, but neither a model's nor through a rename", async () => {
    const base = '@windgate.csv n = { @windgate.jdbc.column(name = "A") a : INT; };';
    assert.deepEqual(await load(`${base} m = n;`), {
      name: 'm',
      columns: [{ name: 'a', type: 'INT', sqlName: 'A' }],
    });
    assert.deepEqual((await load(`${base} joined m = n -> { a -> b; };`)).columns, [
      { name: 'b', type: 'INT' },
    ]);
  });

  it('skips the attributes of other tools, with a warning', async () => {
    const warned = once(process, 'warning');
    const model = await load('@directio.text.csv(a = {1.5, .5, {"k": x.y}}, b = {:}) m = { a : INT; };');
    assert.equal(shapeOf(model), 'a:INT');
    assert.match((await warned)[0].message, /line 1, column 2: @directio.text.csv .* skipped/);
  });

  it("follows references to a file's siblings, and through a folder", async () => {
    mkdirSync(scratch.path('deep'));
    symlinkSync(scratch.folder, scratch.path('deep/up'));
    scratch.write('.hidden.dmdl', 'no model');
    scratch.write('base.dmdl', 'projective base = { id : INT; };');
    scratch.write('deep/other.dmdl', 'other = base + { b : DATE; };');
    assert.equal(
      shapeOf(await loadModel(scratch.write('m.dmdl', 'm = base + { a : TEXT; };'))),
      'id:INT a:TEXT',
    );
    assert.equal(shapeOf(await loadModel(`${scratch.folder}#other`)), 'id:INT b:DATE');
    await refuses(loadModel(scratch.folder), {
      code: 'USAGE',
      message: /2 models; add # and a name: m, other/,
    });
    await refuses(loadModel(`${scratch.folder}#othre`), { code: 'USAGE', message: /did you mean other/ });
    await refuses(loadModel(scratch.path('base.dmdl')), { code: 'USAGE', message: /no data model/ });
    await refuses(loadModel(scratch.path('none.dmdl')), { code: 'USAGE', message: /no such file/ });
  });
});
