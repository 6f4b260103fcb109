import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { copy, loadModel } from 'windlass';
import { describeQuickOn } from '../support/databases.js';
import { assertFailed, assertSucceeded } from '../support/processes.js';
import { numberedCsv, readAll, writeAll } from '../support/records.js';
import { EVERY_TYPE, EXTREMES } from '../support/samples.js';
import { useScratch } from '../support/scratch.js';
import { runCommand } from '../jobs/verify/commands.js';

const SALES = `id,Unit Price,商品名,code,paid,day,at,instant,nothing
1,1.5,りんご,007,true,2024-03-10,2024-03-10 02:30:00.5,2024-03-10T07:30:00Z,
2,19.925,"",12,false,,,,
`;

async function modelFile(args, scratch, input) {
  const result = await runCommand(['guess', ...args], scratch, input);
  assertSucceeded(result);
  return scratch.write('guessed.dmdl', result.stdout);
}

describe('guess', () => {
  const scratch = useScratch();
  const typesOf = async (...given) =>
    (await loadModel(await modelFile(...given))).columns.map(({ type }) => type);

  it('prints a model with only the attributes that it needs [long]', async () => {
    scratch.write('Daily Sales.csv', SALES);
    assert.equal(
      (await runCommand(['guess', 'Daily Sales.csv'], scratch)).stdout,
      `daily_sales = {
    id : LONG;
    @windlass.column(name = "Unit Price", seen_scale = 3)
    unit_price : DECIMAL;
    @windlass.column(name = "商品名")
    column3 : TEXT;
    code : TEXT;
    paid : BOOLEAN;
    day : DATE;
    @windlass.column(scale = 6)
    at : DATETIME;
    @windlass.column(type = "TIMESTAMPTZ", scale = 6)
    instant : TEXT;
    nothing : TEXT;
};
`,
    );
  });

  it('keeps any name [long]', async () => {
    const names = [
      'A b',
      'a_b',
      'a-b',
      'a_b_2',
      'A_B',
      '名前',
      'column6',
      '2024',
      'joined',
      'TRUE',
      'INT',
      'é',
    ];
    names.push('_x__y_', 'say "\\u0041"', 'a\nb\u001b[0m\u009b\u202e', '😀', '__proto__', '*/ --');
    const file = scratch.write(
      '2024 売上.jsonl',
      JSON.stringify(Object.fromEntries(names.map((name) => [name, 1]))),
    );
    const model = await modelFile([file], scratch);
    assert.doesNotMatch(scratch.read('guessed.dmdl'), /[^\P{C}\n]/u);
    assert.deepEqual((await loadModel(model)).columns.map(({ name }) => name).toSorted(), names.toSorted());
    assert.deepEqual(await readAll(file, { model }), await readAll(file));
  });

  it('looks at every row of a file or a set [long]', async () => {
    scratch.write('a.csv', numberedCsv(60_000));
    scratch.write('b.csv', 'id,name\n1.5,x\n');
    scratch.write('a.jsonl', `${'{"id":1}\n'.repeat(60_000)}{"id":1.5,"late":true}\n`);
    assert.deepEqual(await typesOf(['*.csv'], scratch), ['DECIMAL', 'TEXT']);
    assert.deepEqual(await typesOf(['a.jsonl'], scratch), ['DECIMAL', 'BOOLEAN']);
  });

  it('says that a stream was only sampled [long]', async () => {
    const { stdout, stderr } = await runCommand(['guess', '-', '--in', 'header=false'], scratch, '1,a\n');
    assert.equal(stdout, 'record = {\n    column1 : LONG;\n    column2 : TEXT;\n};\n');
    assert.match(stderr, /^warning: standard input cannot be read twice/m);
  });

  it("takes the source's flags [long]", async () => {
    scratch.write('a.csv', 'a,b,c\n1,10/03/2024,x\n');
    const args = ['${name}.csv', '-A', 'name=a', '--columns', 'b,a', '--in', 'date=dd/MM/yyyy'];
    assert.deepEqual(await typesOf(args, scratch), ['DATE', 'LONG']);
    assert.deepEqual(await typesOf([...args, '--in', 'guess=false'], scratch), ['TEXT', 'TEXT']);
  });

  it('passes over bad rows, and names the first [long]', async () => {
    scratch.write('a.csv', 'a,b\n1,x\n2,y\nthree,z,z\n4,w\n');
    const { stdout, stderr } = await runCommand(['guess', 'a.csv'], scratch);
    assert.match(stdout, /a : LONG/);
    assert.match(stderr, /^warning: bad rows were skipped; the first: a\.csv, line 4/m);
  });

  it('says what it took a file to mean, which the model then keeps [long]', async () => {
    const file = scratch.write('a.csv', 'id;price;day\n1;1.234,50;13.01.2020\n2;2,5;14.01.2020\n');
    const { stdout, stderr } = await runCommand(['guess', file], scratch);
    for (const guess of [/delimiter/, /"price".*decimal comma/, /"day".*day first/])
      assert.match(stderr, guess);
    assert.deepEqual(await readAll(file, { model: scratch.write('a.dmdl', stdout) }), await readAll(file));
  });

  it('refuses a source with no columns', async () => {
    assertFailed(await runCommand(['guess', '-'], scratch, ''), 1, /standard input is empty/);
  });

  for (const format of ['csv', 'jsonl', 'parquet']) {
    it(`gives a model that changes nothing in a copy from ${format} to files [long]`, async () => {
      const source = scratch.path(`a.${format}`);
      await writeAll(source, EXTREMES, { model: EVERY_TYPE });
      const model = await modelFile([source], scratch);
      for (const target of ['csv', 'jsonl', 'parquet']) {
        const [alone, modelled] = ['alone', 'modelled'].map((name) => scratch.path(`${name}.${target}`));
        await copy(source, alone);
        await copy(source, modelled, { model });
        assert.deepEqual(readFileSync(modelled), readFileSync(alone));
      }
    });
  }
});

describeQuickOn(['SQLite'], 'guess', (database) => {
  const scratch = useScratch();

  async function assertModelChangesNothing(source, query) {
    const model = await modelFile([source, ...(query ? ['--query', query] : [])], scratch);
    await copy(source, database.location('alone'), { query });
    await copy(source, database.location('modelled'), { query, model });
    const contentsOf = async (table) => [
      await database.columns(table),
      await readAll(database.location(table)),
      readFileSync(await modelFile([database.location(table)], scratch), 'utf8').replace(table, ''),
    ];
    assert.deepEqual(await contentsOf('modelled'), await contentsOf('alone'));
  }

  it('gives a model that creates the same table from CSV [long]', async () => {
    await assertModelChangesNothing(scratch.write('a.csv', SALES));
  });

  it('gives a model that creates the same table from JSON Lines [long]', async () => {
    await assertModelChangesNothing(
      scratch.write('a.jsonl', '{"a":1.25,"b":{"c":1},"d":"x"}\n{"a":3,"b":"y"}\n'),
    );
  });

  it('gives a model that creates the same table from one of every type [long]', async () => {
    await writeAll(database.location('t'), EXTREMES, { model: EVERY_TYPE, nonFinite: 'null' });
    await assertModelChangesNothing(database.location('t'));
  });

  it("keeps the key, NOT NULL and the database's own types [long]", async () => {
    const own = { postgres: 'integer[]', mysql: "enum('{1}','b')", sqlite: 'VARCHAR(9)' }[database.family];
    const [shop, number] = ['Shop Name', '番号'].map(database.quote);
    await database.exec(`CREATE TABLE t (${shop} varchar(9), ${number} integer, own ${own} NOT NULL,
      price decimal(9,2), PRIMARY KEY (${number}, ${shop}))`);
    await database.exec(`INSERT INTO t VALUES ('a', 1, '{1}', 1.5)`);
    await assertModelChangesNothing(database.location('t'));
    assert.deepEqual((await loadModel(scratch.path('guessed.dmdl'))).key, ['番号', 'Shop Name']);
  });

  it('describes a query [long]', async () => {
    await database.exec('CREATE TABLE t (n integer)');
    await assertModelChangesNothing(database.location(), "SELECT 1 + 1 AS two, 'a' AS letter, 1.50 AS price");
  });
});
