import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import * as fc from 'fast-check';
import { copy } from 'windlass';
import { assertWarnings, refuses } from '../../support/assertions.js';
import { decodeCsv, encodeCsv, MANY, modelOf, numberedCsv, readAll } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';

const windgate = (columns, csv = {}) => ({ ...modelOf(columns), csv });

describe("WindGate's CSV", () => {
  const scratch = useScratch();
  const dmdl = (text) => scratch.write('model.dmdl', text);

  for (const family of ['windgate', 'directio']) {
    it(`follows every attribute of @${family}.csv`, async () => {
      const model = dmdl(`
        @${family}.csv(charset = "MS932", has_header = TRUE, true = "有", false = "無",
                       date = "yyyy/MM/dd", datetime = "yyyyMMddHHmmss")
        sale = {
          @${family}.csv.file_name file : TEXT;
          @${family}.csv.field(name = "番号", quote = "ALWAYS") id : INT;
          @${family}.csv.ignore note : TEXT;
          paid : BOOLEAN; day : DATE; at : DATETIME;
          @${family}.csv.line_number line : LONG;
          @${family}.csv.record_number number : INT;
        };`);
      const sale = { id: 7, paid: true, day: '2024-03-10', at: '2024-03-10 02:30:00' };
      const bytes = await encodeCsv([{ ...sale, note: 'left out' }], { model });
      assert.equal(
        new TextDecoder('shift_jis').decode(bytes),
        '番号,paid,day,at\r\n"7",有,2024/03/10,20240310023000\r\n',
      );
      const file = scratch.write('sales.csv', bytes);
      symlinkSync(file, scratch.path('link.csv'));
      assert.deepEqual(await readAll(scratch.path('link.csv'), { model }), [
        { ...sale, file, note: null, line: 2n, number: 1 },
      ]);
    });
  }

  it('numbers records and names their file across batches [long]', async () => {
    const columns = {
      id: 'INT',
      name: 'TEXT',
      file: { type: 'TEXT', csv: { role: 'fileName' } },
      number: { type: 'INT', csv: { role: 'recordNumber' } },
    };
    const file = scratch.write('in.csv', numberedCsv(MANY));
    await copy(file, scratch.path('out.csv'), { in: { model: windgate(columns, { hasHeader: true }) } });
    assert.equal(scratch.read('out.csv').split('\n').at(-2), `${MANY},name ${MANY},${file},${MANY}`);
  });

  it('allows line feeds in cells for WindGate, and for Direct I/O only if told to', async () => {
    const decode = (attribute) => decodeCsv('"a\nb"\n', { model: dmdl(`${attribute} m = { a : TEXT; };`) });
    assert.deepEqual(await decode('@windgate.csv'), [{ a: 'a\nb' }]);
    assert.deepEqual(await decode('@directio.csv(allow_linefeed = TRUE)'), [{ a: 'a\nb' }]);
    await refuses(decode('@directio.csv'), { code: 'BAD_RECORD', line: 1 });
  });

  it('writes a header for force_header', async () => {
    const model = dmdl('@windgate.csv(force_header = TRUE) m = { a : INT; };');
    assert.equal(String(await encodeCsv([{ a: 1 }], { model })), 'a\r\n1\r\n');
  });

  it('refuses an unknown compression by name, and a pattern only if a column needs it', async () => {
    const compressed = dmdl('@directio.csv(compression = "lzo") m = { a : INT; };');
    await refuses(decodeCsv('1\n', { model: compressed }), { code: 'USAGE', message: /compression "lzo"/ });
    assert.deepEqual(await decodeCsv('1\n', { model: windgate({ a: 'INT' }, { date: 'GGGG' }) }), [{ a: 1 }]);
    await refuses(decodeCsv('1\n', { model: windgate({ a: 'DATE' }, { date: 'GGGG' }) }), { code: 'USAGE' });
  });

  const OPTIONS = [
    [{ header: false }, '1,Y,2024/03/10\r\n'],
    [{ delimiter: ';', true: 'on', date: 'dd.MM.yyyy' }, 'a;b;c\r\n1;on;10.03.2024\r\n'],
    [{ delimiter: '::' }, 'a::b::c\r\n1::Y::2024/03/10\r\n'],
  ];
  for (const [options, text] of OPTIONS) {
    it(`lets the options ${JSON.stringify(options)} beat the model`, async () => {
      const model = windgate(
        { a: 'INT', b: 'BOOLEAN', c: 'DATE' },
        { hasHeader: true, true: 'Y', date: 'yyyy/MM/dd' },
      );
      const records = [{ a: 1, b: true, c: '2024-03-10' }];
      assert.equal(String(await encodeCsv(records, { model, ...options })), text);
      assert.deepEqual(await decodeCsv(text, { model, ...options }), records);
    });
  }

  it('counts what its rules change', async () => {
    const model = windgate({ flag: 'BOOLEAN', text: 'TEXT', at: 'DATETIME' }, { hasHeader: true });
    const plain = scratch.write('plain.csv', 'flag,text,at\ntrue,"",2024-03-10 02:30:00.5\n');
    assertWarnings(
      await copy(plain, scratch.path('out.csv'), { out: { model } }),
      /"text": empty text.*1 value/,
      /"at": cut short.*1 value/,
    );
    assert.equal(scratch.read('out.csv'), 'flag,text,at\r\ntrue,,2024-03-10 02:30:00\r\n');
    assertWarnings(
      await copy(scratch.write('in.csv', 'TRUE,,\nfalse,,\n'), plain, { in: { model } }),
      /does not start with the model's header/,
      /"flag": a word other than.*1 value/,
    );
  });

  const VALUES = [
    ['DATETIME', {}, '2024-03-10 02:30:00.500', '2024-03-10 02:30:00.5'],
    ['DATETIME', { datetime: 'yyyy/MM/dd HH:mm:ss' }, '2024/03/10 02:30:00.25', '2024-03-10 02:30:00.25'],
    ['DATE', { date: 'yyyy年M月d日' }, '\u30002024年3月1日\u3000', '2024-03-01'],
    ['DATE', { date: 'yyMMdd' }, '680301', `${new Date().getFullYear() - 80 <= 1968 ? 19 : 20}68-03-01`],
    ['UUID', {}, '123E4567-E89B-12D3-A456-426614174000', '123e4567-e89b-12d3-a456-426614174000'],
  ];
  for (const [type, layout, text, a] of VALUES) {
    it(`reads ${text} as a ${type}`, async () => {
      assert.deepEqual(await decodeCsv(text, { model: windgate({ a: type }, layout) }), [{ a }]);
    });
  }

  for (const [type, a] of [
    ['DECIMAL', 'NaN'],
    ['DATE', 'infinity'],
    ['DATE', '0044-03-15 BC'],
  ]) {
    it(`refuses to write the ${type} ${a}`, () =>
      refuses(encodeCsv([{ a }], { model: windgate({ a: type }) }), { code: 'BAD_VALUE', column: 'a' }));
  }

  it("writes any double in Java's shape, and reads it back [long]", () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.oneof(fc.double(), fc.double({ min: -2e7, max: 2e7 }))),
        async (values) => {
          const model = windgate({ a: 'DOUBLE' });
          const records = values.map((a) => ({ a }));
          const bytes = await encodeCsv(records, { model });
          const lines = String(bytes).split('\r\n');
          for (const [index, size] of values.map(Math.abs).entries()) {
            const isPlain = size === 0 || (size >= 1e-3 && size < 1e7);
            assert.match(lines[index], isPlain ? /^-?\d+\.\d+$/ : /^(?:-?[1-9]\.\d+E-?\d+|NaN|-?Infinity)$/);
          }
          assert.deepEqual(await decodeCsv(bytes, { model }), records);
        },
      ),
    ));
});
