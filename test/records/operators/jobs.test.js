import assert from 'node:assert/strict';
import { copy, read } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { assertFailed, assertSucceeded, run, runCopy, WINDLASS } from '../../support/processes.js';
import { useScratch } from '../../support/scratch.js';

const IMPORT = `import { branch, check, update } from ${JSON.stringify(import.meta.resolve('windlass'))};`;

describe('changing columns without code', () => {
  const scratch = useScratch();

  it('renames, adds constants, casts and selects in a YAML job [long]', async () => {
    scratch.write('in.csv', 'Item No,Price,When,junk\n7,19.9,31.01.2024,x\n8,,01.02.2024,y\n');
    scratch.write(
      'job.yaml',
      `transfers:
  load:
    importer: { path: in.csv, date: dd.MM.yyyy }
    rename: { Item No: code, price: price, When: day }
    constants: { batch: '\${batch}', rate: 0.10, shop: 007, note: null }
    cast: { code: TEXT, price: 'decimal(8, 2)', batch: INT, rate: DECIMAL }
    select: [batch, code, price, day, rate, shop, note]
    exporter: sqlite:db#items
`,
    );
    assertSucceeded(await run([...WINDLASS, 'run', 'job.yaml', '-A', 'batch=12'], scratch));
    const shared = { batch: 12, rate: '0.10', shop: '007', note: null };
    assert.deepEqual(await read(`sqlite:${scratch.path('db')}#items`).toArray(), [
      { ...shared, code: '7', price: '19.90', day: '2024-01-31' },
      { ...shared, code: '8', price: null, day: '2024-02-01' },
    ]);
  });

  for (const [name, contents] of Object.entries({
    'in.csv': 'a,b\n1,x\n2.5,y\n',
    'in.jsonl': '\n{"a":1,"b":"x"}\n{"a":2.5,"b":"y"}\n',
  })) {
    const change = (options) => copy(scratch.write(name, contents), scratch.path('out.csv'), options);

    it(`refuses a value of ${name} that its cast would change, or rejects it`, async () => {
      await refuses(change({ cast: { a: 'INT' } }), { code: 'BAD_VALUE', column: 'a', line: 3 });
      await change({
        cast: { a: 'INT', c: 'DATE' },
        constants: { c: '2024-01-02' },
        rejects: scratch.path('bad'),
      });
      assert.equal(scratch.read('out.csv'), 'a,b,c\n1,x,2024-01-02\n');
    });

    it(`refuses names that ${name} lacks or would repeat`, async () => {
      for (const options of [
        { rename: { z: 'y' } },
        { rename: { a: 'b' } },
        { constants: { a: 1 } },
        { select: ['z'] },
      ])
        await refuses(change(options), { code: 'COLUMN_MISMATCH' });
      await refuses(change({ cast: { a: 'NUMBER' } }), { code: 'USAGE', message: /must be a type such as/ });
      await refuses(change({ cast: { a: 'DECIMAL(2,3)' } }), { code: 'USAGE', message: /more digits after/ });
    });
  }
});

describe('a transform in a module', () => {
  const scratch = useScratch();

  it('serves copy and a YAML job, with their arguments [long]', async () => {
    scratch.write('in.csv', 'n\n1\n');
    scratch.write(
      'add.mjs',
      `${IMPORT} export default ({ by }) => [update((row, more) => { row.n += more; }, BigInt(by))];`,
    );
    assert.equal(
      (await runCopy(['in.csv', '-', '--transform', 'add.mjs', '-A', 'by=2'], scratch)).stdout,
      'n\n3\n',
    );
    scratch.write(
      'job.yaml',
      'transfers: { add: { importer: in.csv, transform: add.mjs, exporter: out.csv } }',
    );
    assertSucceeded(await run([...WINDLASS, 'run', 'job.yaml', '-A', 'by=5'], scratch));
    assert.equal(scratch.read('out.csv'), 'n\n6\n');
  });

  it('has its outputs listed in the summary line', async () => {
    scratch.write('in.csv', 'n\n1\n2\n3\n4\n');
    scratch.write(
      'split.mjs',
      `${IMPORT} const big = { location: 'big.csv', rejects: 'bad.jsonl', transform: check({ test: ({ n }) => n < 4 }) };
      export default branch({ big, none: 'none.csv' }, ({ n }) => (n > 1 ? 'big' : null));`,
    );
    const { stderr } = await runCopy(['in.csv', 'out.csv', '--transform', 'split.mjs'], scratch);
    assert.match(stderr, /^Copied 1 row in .*; 2 rows to big\.csv, 1 rejected; 0 rows to none\.csv\.$/m);
  });

  it('fails with one line [long]', async () => {
    scratch.write('in.csv', 'n\n1\n');
    const failing = (text) =>
      runCopy(['in.csv', 'out.csv', '--transform', scratch.write('t.mjs', IMPORT + text)], scratch);
    assertFailed(
      await failing('export default update((row) => row.m.trim());'),
      1,
      /in\.csv, line 2: update failed: Cannot read/,
    );
    assertFailed(
      await failing('export default (row) => { row.n = 1; };'),
      2,
      /must export as its default an operator/,
    );
    assertFailed(await failing('export default {};'), 2, /must be an operator/);
  });
});
