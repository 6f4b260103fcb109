import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { describeQuickOn, describeEachPair } from '../../support/databases.js';
import { writeAll } from '../../support/records.js';
import { EVERY_TYPE, EXTREMES } from '../../support/samples.js';
import { useScratch } from '../../support/scratch.js';
import { assertCopyVerifies, assertDiffers, assertSame, verified } from './commands.js';

/** With these, rows are reversed: the row of NULLs must not come last, where CSV drops it. */
const FORMATS = ['csv', 'tsv.gz', 'jsonl', 'parquet'];

/** Without the values whose loss some target counts. */
const LOSSLESS = EXTREMES.map((record) =>
  Object.fromEntries(
    Object.entries(record).map(([name, value]) => {
      const isLost = (typeof value === 'number' && !Number.isFinite(value)) || value === 'null';
      return [name, isLost ? null : value];
    }),
  ),
);

function writeEveryType(location, records = LOSSLESS) {
  return writeAll(location, records, { model: EVERY_TYPE });
}

async function copyAndVerify(from, to, options) {
  await copy(from, to, options);
  const { outcome, columns, sourceRows, compared } = await verified(from, to);
  assert.deepEqual([outcome, columns], ['same', []]);
  assert.deepEqual([sourceRows, compared.length], [LOSSLESS.length, EVERY_TYPE.columns.length]);
}

describeEachPair('verify after a copy', (from, to) => {
  it('passes for every type', async () => {
    await writeEveryType(from.location('a'));
    await copyAndVerify(from.location('a'), to.location('b'));
  });
});

describe('verify after a copy between files', () => {
  const scratch = useScratch();

  for (const from of FORMATS) {
    it(`passes for every type from ${from}`, async () => {
      const source = scratch.path(`a.${from}`);
      await writeEveryType(
        source,
        EXTREMES.map((record, at) => ({ ...record, a_json: LOSSLESS[at].a_json })).toReversed(),
      );
      for (const to of FORMATS) await copyAndVerify(source, scratch.path(`b.${to}`));
    });
  }

  it('needs keepEmpty for a last row of NULLs in CSV, and says so [long]', async () => {
    scratch.write('a.jsonl', '{"a":1,"b":2}\n{"a":null,"b":null}\n');
    await copy(scratch.path('a.jsonl'), scratch.path('b.csv'));
    const { warnings } = await assertDiffers(['a.jsonl', 'b.csv'], scratch, []);
    assert.match(warnings.join(), /keepEmpty=true/);
    await assertSame(['a.jsonl', 'b.csv', '--out', 'keepEmpty=true'], scratch);
  });

  const SALES = 'id,day,paid,price\n1,2024-03-10,true,1.50\n2,2024-04-11,false,2\n3,2024-04-11,,0.125\n';
  const LINES = {
    'a spelling': ['b.csv', '--out', 'date=dd/MM/yyyy', '--out', 'true=Y', '--out', 'false=N'],
    'a dialect': ['b.csv', '--out', 'delimiter=;', '--out', 'null=nil', '--out', 'lineEnd=crlf'],
    'a decimal comma': ['b.csv', '--out', 'decimal=,', '--out', 'delimiter=;', '--out', 'spreadsheet=true'],
    'no header': ['b.csv', '--out', 'header=false'],
    'chosen columns': ['b.csv', '--out', 'columns=price,id'],
    'a codec': ['b.parquet', '--out', 'compression=gzip', '--out', 'rowGroupRows=2'],
    'a set': ['out/{day:yyyy/MM}/part-[0..3].csv', '--out', 'order=-id'],
    'an argument': ['${name}.jsonl', '-A', 'name=b'],
    "the source's name": ['sqlite:b.db', '--mode', 'truncate', '--key', 'id', '--out', 'batchPutUnit=2'],
    'a way to write': ['sqlite:b.db#t', '--out', 'method=insert', '--allow-empty', '--quiet'],
    "WindGate's CSV": ['b.csv', '--out', 'model=sale.dmdl'],
    "Asakusa's files": ['b.bin', '--out', 'format=asakusa', '--out', 'model=sale.dmdl'],
    "a model's table": ['sqlite:b.db', '--out', 'model=sale.dmdl'],
  };
  for (const [what, line] of Object.entries(LINES)) {
    it(`${what === 'a dialect' ? '' : '[long] '}takes the line of a copy with ${what} [long]`, async () => {
      scratch.write('a.csv', SALES);
      scratch.write(
        'sale.dmdl',
        `@windgate.csv(date = "yyyy/MM/dd") @windgate.jdbc.table(name = "SALES") sale = {
          @windgate.jdbc.column(name = "NO") id : INT; day : DATE; @windgate.csv.ignore paid : BOOLEAN;
          @windgate.jdbc.column(name = "AMOUNT") price : DECIMAL; };`,
      );
      await assertCopyVerifies(['a.csv', ...line], scratch);
      scratch.write('a.csv', SALES.replace('0.125', '0.126'));
      await assertDiffers(['a.csv', ...line], scratch, ['price']);
    });
  }

  it('passes for text that was copied as it was spelled [long]', async () => {
    scratch.write('a.csv', 'day\n10/03/2024\n');
    await assertCopyVerifies(['a.csv', 'b.csv', '--in', 'date=dd/MM/yyyy'], scratch);
  });
});

describeQuickOn(['SQLite'], 'verify after a copy', (database) => {
  const scratch = useScratch();

  for (const format of FORMATS) {
    it(`${format === 'csv' ? '' : '[long] '}passes for every type to and from ${format}`, async () => {
      const file = scratch.path(`a.${format}`);
      await writeEveryType(database.location('a'), LOSSLESS.toReversed());
      await copyAndVerify(database.location('a'), file);
      await copyAndVerify(file, database.location('created'));
      await copyAndVerify(file, database.location('a'), { mode: 'truncate' });
    });
  }

  it('passes where the types differ [long]', async () => {
    const changes = [
      ['BOOLEAN', true, 'INT'],
      ['INT', 1, 'BOOLEAN'],
      ['LONG', 2n ** 62n, 'DOUBLE'],
      ['DOUBLE', 2 ** 62, 'LONG'],
      ['DOUBLE', Math.fround(0.1), 'FLOAT'],
      ['DOUBLE', -0, 'DOUBLE'],
      ['DOUBLE', 1e-7, 'DECIMAL'],
      ['FLOAT', 0.1, 'DOUBLE'],
      ['DECIMAL', '0.10', 'FLOAT'],
      ['DECIMAL', '7.0', 'SHORT'],
      ['DECIMAL', '1.50', 'TEXT'],
      ['TEXT', ' 1.50', 'DECIMAL'],
      ['TEXT', 'yes', 'BOOLEAN'],
      ['TEXT', '2024-03-10T02:30:00', 'DATETIME'],
      ['TEXT', '{"b": 1.0, "a": [1e2]}', 'JSON'],
      ['DATE', '2024-03-10', 'DATETIME'],
      ['DATETIME', '2024-03-10 00:00:00', 'DATE'],
      ['DATETIME', '2024-03-10 02:30:00', 'TIMESTAMPTZ'],
      ['TIMESTAMPTZ', '2024-03-10T02:30:00Z', 'DATETIME'],
    ];
    const modelAt = (side) => ({
      columns: changes.map((change, at) => ({ name: `c${at}`, type: change[side] })),
    });
    const record = Object.fromEntries(changes.map(([, value], at) => [`c${at}`, value]));
    await writeAll(scratch.path('a.parquet'), [record], { model: modelAt(0) });
    await writeAll(database.location('t'), [], { model: modelAt(2) });
    await assertCopyVerifies(['a.parquet', database.location('t'), '--out', 'zone=Asia/Tokyo'], scratch);
  });

  it('passes where a column respells its values', async () => {
    const json = { postgres: 'jsonb', mysql: 'json', sqlite: 'JSON_TEXT' }[database.family];
    const members = database.family === 'mysql' ? "set('x','y')" : 'text';
    await database.exec(`CREATE TABLE t (code char(5), doc ${json}, tags ${members})`);
    scratch.write('a.csv', 'code,doc,tags\nab ,"{""bb"":1e2,""a"":""\\u00e9"",""bb"":1.50}","y,x"\n');
    await copy(scratch.path('a.csv'), database.location('t'));
    assert.equal((await verified(scratch.path('a.csv'), database.location('t'))).outcome, 'same');
  });

  it('shows a changed row by the primary key', async () => {
    await database.exec('CREATE TABLE t (id integer PRIMARY KEY, price decimal(9,2))');
    scratch.write('a.csv', 'ID,price\n1,1.5\n2,3\n');
    await copy(scratch.path('a.csv'), database.location('t'));
    assert.equal((await verified(scratch.path('a.csv'), database.location('t'))).outcome, 'same');
    await database.exec('UPDATE t SET price = 3.01 WHERE id = 2');
    const { columns, rows } = await verified(scratch.path('a.csv'), database.location('t'));
    assert.deepEqual(columns, ['price']);
    assert.deepEqual(rows.examples[0].changes, [{ column: 'price', source: '3', target: '3.01' }]);
  });
});
