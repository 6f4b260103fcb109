import assert from 'node:assert/strict';
import { copy, loadModel, runJob } from 'windlass';
import { assertWarnings, refuses } from '../../support/assertions.js';
import { describeQuickOn } from '../../support/databases.js';
import { assertFailed, assertSucceeded, run, runCopy, WINDLASS } from '../../support/processes.js';
import { readAll, writeAll } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';

const SALE = `
  @windgate.csv @windgate.jdbc.table(name = "sales") @windlass.key(columns = {id})
  sale_line = {
    @windgate.jdbc.column(name = "SALE_NO") id : LONG;
    @windgate.jdbc.column(name = "ITEM") @windlass.column(length = 20) item_name : TEXT;
    memo : TEXT;
    @windgate.jdbc.column(name = "LINE_NO") @windgate.csv.line_number line : INT;
  };`;

const windlass = (args, scratch) => run([...WINDLASS, ...args], scratch);

describeQuickOn(['SQLite'], 'a DMDL model', (database) => {
  const scratch = useScratch();
  let model;
  beforeEach(() => (model = scratch.write('sale.dmdl', SALE)));

  const createSales = () =>
    database.exec(
      'CREATE TABLE sales (extra varchar(9), line_no integer, item varchar(20), sale_no integer)',
    );
  const rows = () => database.query('SELECT sale_no, item, line_no FROM sales ORDER BY 1');

  it('moves a file to its table and back, with no warning of what either leaves out', async () => {
    await createSales();
    assertWarnings(await copy(scratch.write('in.csv', '7,pen,note\r\n'), database.location(), { model }));
    assert.deepEqual(await rows(), [['7', 'pen', '1']]);
    assertWarnings(
      await copy(database.location(), scratch.path('out.dat'), { model, out: { format: 'csv' } }),
    );
    assert.equal(scratch.read('out.dat'), '7,pen,\r\n');
  });

  it('reads and writes some of the columns, in any order', async () => {
    await createSales();
    const record = { id: 7n, item_name: 'pen', memo: 'note', line: 3 };
    await writeAll(database.location('sales'), [record], { model, columns: ['line_no', 'SALE_NO'] });
    assert.deepEqual(await rows(), [['7', null, '3']]);
    assert.deepEqual(
      await readAll(database.location(), { model: loadModel(model), columns: ['LINE_NO', 'ITEM'] }),
      [{ id: null, item_name: null, memo: null, line: 3 }],
    );
    await refuses(readAll(database.location(), { model, columns: ['extra'] }), { code: 'COLUMN_MISMATCH' });
    await refuses(writeAll(database.location(), [], { model, columns: ['memo'] }), {
      code: 'COLUMN_MISMATCH',
    });
  });

  it('creates the table that the model command prints [long]', async () => {
    const summary = await copy(scratch.write('in.csv', '7,pen,\n'), database.location(), { model });
    assertWarnings(summary);
    const created = await database.columns('sales');
    assert.deepEqual(
      created.map(([name]) => name),
      ['SALE_NO', 'ITEM', 'LINE_NO'],
    );
    await database.exec('DROP TABLE sales');
    await database.exec((await windlass(['model', model, '--to', database.family], scratch)).stdout);
    assert.deepEqual(await database.columns('sales'), created);
  });
});

describe('The model option', () => {
  const scratch = useScratch();
  beforeEach(() => scratch.write('sale.dmdl', SALE));

  const ENDS = [
    ['--model sale.dmdl', '7,pen,\n', '7,pen,\r\n'],
    ['--in model=sale.dmdl#sale_line', '7,pen,\n', 'id,item_name,memo,line\n7,pen,,1\n'],
    ['--out model=sale.dmdl', 'memo,ID,item_name\n,007,pen\n', '7,pen,\r\n'],
    [
      '--model sale.dmdl --out columns=item_name,id --out header=true',
      '7,pen,\n',
      'item_name,id\r\npen,7\r\n',
    ],
    ['--out columns=c,a', 'a,b,c\n1,2,3\n', 'c,a\n3,1\n'],
  ];
  for (const [args, input, output] of ENDS) {
    it(`copies with ${args}`, async () => {
      const result = await runCopy(['-', '-', '--quiet', ...args.split(' ')], scratch, { input });
      assert.deepEqual(result, { status: 0, stdout: output, stderr: '' });
    });
  }

  it("reads by one end's model before it writes by the other's", async () => {
    const options = {
      in: {
        model: scratch.write(
          'a.dmdl',
          '@windgate.csv(true = "Y", false = "N") a = { x : BOOLEAN; y : DATE; };',
        ),
      },
      out: {
        model: scratch.write('b.dmdl', '@windgate.csv(date = "yyyyMMdd") @hive b = { y : DATE; x : TEXT; };'),
      },
    };
    const summary = await copy(scratch.write('in.csv', 'Y,2024-3-1\n'), scratch.path('out.csv'), options);
    assert.equal(scratch.read('out.csv'), '20240301,true\r\n');
    assertWarnings(summary, /@hive .* skipped/);
  });

  it('gives its columns to a source that has none', async () => {
    const exporter = { path: scratch.path('out.csv'), header: true };
    await runJob({ transfers: { t: { importer: '@void', exporter, model: scratch.path('sale.dmdl') } } });
    assert.equal(scratch.read('out.csv'), 'id,item_name,memo\r\n');
  });

  it('is wrong usage if its file is bad', async () => {
    scratch.write('bad.dmdl', 'm = {');
    assertFailed(await runCopy(['-', '-', '--model', 'bad.dmdl'], scratch), 2, /bad.dmdl, line 1, column 6/);
  });
});

describe('The model command', () => {
  const scratch = useScratch();

  it('prints the type of the records', async () => {
    scratch.write(
      'm.dmdl',
      `sale_line = { @windlass.column(name = "Sale ID", nullable = FALSE) id : LONG; a : BOOLEAN; b : FLOAT;
         c : DECIMAL; d : DATE; @windlass.column(type = "BINARY") e : TEXT; };`,
    );
    const result = await windlass(['model', 'm.dmdl'], scratch);
    assertSucceeded(result);
    assert.deepEqual(result.stdout.split('\n'), [
      'export interface SaleLine {',
      '  "Sale ID": bigint;',
      '  a: boolean | null;',
      '  b: number | null;',
      '  c: string | null;',
      '  d: string | null;',
      '  e: Buffer | null;',
      '}',
      '',
    ]);
  });

  it('prints a key and limits in SQL [long]', async () => {
    const { stdout } = await windlass(['model', scratch.write('m.dmdl', SALE), '--to', 'mariadb'], scratch);
    assert.match(
      stdout,
      /^CREATE TABLE `sales` \(`SALE_NO` bigint NOT NULL, `ITEM` varchar\(20\).*KEY \(`SALE_NO`\)\).*;\n$/,
    );
  });

  it('fails as wrong usage [long]', async () => {
    assertFailed(await windlass(['model', 'none.dmdl'], scratch), 2, /no such file/);
    assertFailed(await windlass(['model', 'none.dmdl', '--to', 'java'], scratch), 2, /typescript, postgres/);
  });
});
