import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { copy } from 'windlass';
import { assertCounts, assertWarnings, refuses } from '../../support/assertions.js';
import { assertFailed, assertSucceeded, runCopy } from '../../support/processes.js';
import { MANY, modelOf, numberedCsv, readAll, writeAll } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';
import { fileOf, hex, partsOf, sample, samplePath } from './files.js';

const ASAKUSA = { format: 'asakusa' };

const SALE = `
  @windgate.csv
  @windgate.jdbc.table(name = "sale")
  sales_detail = {
    @windgate.jdbc.column(name = "sale_id") id : INT;
    @windgate.csv.ignore checked : BOOLEAN;
    @windgate.jdbc.column(name = "label") name : TEXT;
  };`;

describe("Copying Asakusa's files", () => {
  const scratch = useScratch();
  const partsAt = (name) => partsOf(readFileSync(scratch.path(name)));

  it('keeps the properties that a CSV file or a table lacks [long]', async () => {
    const model = scratch.write('sale.dmdl', SALE);
    const table = `sqlite:${scratch.path('shop.db')}`;
    const expected = { classNames: ['SalesDetail'], pages: [hex('01 80000007 ff 01 02 6869')] };
    scratch.write('in.csv', '7,hi\r\n');
    assertSucceeded(await runCopy(['in.csv', 'a', '--model', model, '--out', 'format=asakusa'], scratch));
    assert.deepEqual(partsAt('a'), expected);

    assertSucceeded(await runCopy(['a', table, '--model', model, '--in', 'format=asakusa'], scratch));
    assert.deepEqual(await readAll(`${table}#sale`), [{ sale_id: 7, label: 'hi' }]);
    await copy(table, scratch.path('b'), { model, out: ASAKUSA });
    assert.deepEqual(partsAt('b'), expected);

    await copy(scratch.path('b'), scratch.path('out.csv'), { model, in: ASAKUSA });
    assert.equal(scratch.read('out.csv'), '7,hi\r\n');
  });

  it('needs a model to read', async () => {
    const result = await runCopy([samplePath('empty.bin'), 'out.csv', '--in', 'format=asakusa'], scratch);
    assertFailed(result, 2, /needs a model; pass --model/);
  });

  it("writes the source's columns if there is no model [long]", async () => {
    const csv = numberedCsv(MANY);
    assertCounts(await copy(scratch.write('in.csv', csv), scratch.path('a'), { out: ASAKUSA }), MANY);
    assert.deepEqual(partsAt('a').classNames, ['Record']);
    const model = modelOf({ id: 'LONG', name: 'TEXT' });
    await copy(scratch.path('a'), scratch.path('out.csv'), { model, in: ASAKUSA });
    assert.equal(scratch.read('out.csv'), csv);
  });

  it("keeps the model's order, with NULL for the columns that were not chosen", async () => {
    const source = scratch.write('in.csv', 'c,b,a\n3,2,1\n');
    const out = { ...ASAKUSA, columns: ['c', 'a'] };
    await copy(source, scratch.path('a'), { model: modelOf({ a: 'BYTE', b: 'BYTE', c: 'BYTE' }), out });
    assert.deepEqual(partsAt('a').pages, [hex('0101 00 0103')]);

    const model = modelOf({ a: 'BYTE', b: { type: 'BYTE', nullable: false }, c: 'BYTE' });
    await refuses(copy(source, scratch.path('b'), { model, out }), { message: /"b" is NOT NULL/ });
  });

  it('stores an instant as a wall-clock time in a zone, rounded on request', async () => {
    const model = modelOf({ at: 'DATETIME' });
    const summary = await copy(scratch.write('in.csv', 'at\n2024-03-10T07:30:00.5Z\n'), scratch.path('a'), {
      model,
      out: { ...ASAKUSA, zone: 'Asia/Tokyo', round: true },
    });
    assertWarnings(summary, /rounded/);
    assert.deepEqual(await readAll(scratch.path('a'), { ...ASAKUSA, model }), [
      { at: '2024-03-10 16:30:01' },
    ]);
  });

  it('sets a bad value aside, but never a record that has lost its shape', async () => {
    const options = { model: modelOf({ a: 'TEXT' }), in: ASAKUSA, rejects: scratch.path('bad.jsonl') };
    await copy(scratch.write('a', fileOf(hex('010161 0101ff 010163'))), scratch.path('out.csv'), options);
    assert.equal(scratch.read('out.csv'), 'a\na\nc\n');
    assert.equal(JSON.parse(scratch.read('bad.jsonl')).line, 2);

    const shapeless = scratch.write('b', fileOf(hex('010178 02')));
    await refuses(copy(shapeless, scratch.path('out.csv'), options), { code: 'BAD_RECORD', line: 2 });
    assert.equal(scratch.read('out.csv'), 'a\na\nc\n');
  });

  it('leaves the target as it was if the file is cut', async () => {
    const source = scratch.write('a', sample('multi-page.bin').subarray(0, -1));
    const options = { model: samplePath('numbered.dmdl'), in: ASAKUSA };
    await refuses(copy(source, scratch.write('out.csv', 'old\n'), options), { source, message: /cut short/ });
    assert.equal(scratch.read('out.csv'), 'old\n');
  });

  it('holds a record of 13 MiB, and refuses a longer one [long]', async () => {
    const options = { ...ASAKUSA, model: modelOf({ a: 'TEXT' }) };
    const longest = randomBytes((13 * 1024 * 1024 * 3) / 4).toString('base64');
    const records = [{ a: 'x'.repeat(262_000) }, { a: longest }, { a: 'last' }];
    await writeAll(scratch.path('a'), records, options);
    assert.deepEqual(await readAll(scratch.path('a'), options), records);
    await refuses(writeAll(scratch.path('b'), [{ a: '' }, { a: `${longest}x` }], options), {
      code: 'BAD_RECORD',
      line: 2,
      message: /past the limit of 13631488/,
    });
  });

  it('refuses a class name that no class can have', () =>
    refuses(writeAll(scratch.path('a'), [{ a: 1 }], { ...ASAKUSA, className: 'x'.repeat(65_536) }), {
      code: 'USAGE',
      message: /at most 65535 bytes/,
    }));
});
