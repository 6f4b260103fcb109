import assert from 'node:assert/strict';
import { copy, masterCheck, masterJoin, read, restructure, stop, update } from 'windlass';
import { assertWarnings, refuses } from '../../support/assertions.js';
import { runCopy } from '../../support/processes.js';
import { modelOf, times } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';
import { copied, piped, typed } from './keyed-support.js';

const SALES = 'item,count\n1,5\n9,6\n,7\n2,8\n';
const ITEMS = 'item,name,price\n1,tea,1.50\n2,jam,2.25\n,nothing,0\n';

describe('masterJoin', () => {
  const scratch = useScratch();
  const items = (csv = ITEMS) => scratch.write('items.csv', csv);

  it("adds the master's columns, and makes bad rows of the misses and of NULL keys", async () => {
    const { csv, rejects } = await copied(scratch, SALES, masterJoin(items(), { key: 'item' }));
    assert.equal(csv, 'item,count,name,price\n1,5,tea,1.50\n2,8,jam,2.25\n');
    assert.deepEqual(rejects, [
      '3 CONSTRAINT the key item = 9 is not in the master',
      '4 CONSTRAINT the key item = NULL is not in the master',
    ]);
  });

  it('fails at a miss that has nowhere to go', async () => {
    const join = () => masterJoin(items(), { key: 'item' });
    const sales = scratch.write('in.csv', SALES);
    await refuses(copy(sales, scratch.path('out.csv'), { transform: join() }), {
      code: 'CONSTRAINT',
      line: 3,
    });
    await refuses(piped(read(sales), join()), { code: 'CONSTRAINT', line: 3 });
    assert.deepEqual(scratch.list(), ['in.csv', 'items.csv']);
  });

  it('keeps the misses, writes them elsewhere, or drops them', async () => {
    const join = async (missed) =>
      (await copied(scratch, SALES, masterJoin(items(), { key: 'ITEM', columns: 'name', missed }))).csv;
    assert.equal(await join('keep'), 'item,count,name\n1,5,tea\n9,6,\n,7,\n2,8,jam\n');
    assert.equal(await join(stop()), 'item,count,name\n1,5,tea\n2,8,jam\n');
    assert.equal(await join(scratch.path('missed.csv')), 'item,count,name\n1,5,tea\n2,8,jam\n');
    assert.equal(scratch.read('missed.csv'), 'item,count\n9,6\n,7\n');
  });

  it('renames columns, and refuses a clash or a misspelling before any record', async () => {
    const master = items('code,Count\n1,100\n');
    const join = (options) =>
      copied(
        scratch,
        'item,count\n1,5\n',
        masterJoin(master, { key: 'item', masterKey: 'code', ...options }),
      );
    assert.equal((await join({ columns: { stock: 'count' } })).csv, 'item,count,stock\n1,5,100\n');
    await refuses(join({}), {
      code: 'COLUMN_MISMATCH',
      message: /two columns named "Count".*option columns/,
    });
    for (const options of [{ key: 'iten' }, { masterKey: 'cod' }, { columns: ['cont'] }]) {
      const operator = masterJoin(master, { key: 'item', masterKey: 'code', ...options });
      await refuses(piped(typed({ item: 'LONG' }, []), operator), {
        code: 'COLUMN_MISMATCH',
        message: /no column/,
      });
    }
  });

  it('refuses a clash or a misspelling at the first record where there is no model', async () => {
    const master = () => [{ id: 1, a: 2 }].values();
    await refuses(piped([{ id: 1, a: 1 }], masterJoin(master(), { key: 'id' })), { message: /two columns/ });
    await refuses(piped([{ di: 1 }], masterJoin(master(), { key: 'id' })), { message: /no column "id"/ });
    await refuses(piped([{ id: 1 }], masterJoin(master(), { key: 'id', columns: 'b' })), {
      message: /no column "b"/,
    });
  });

  it('never picks among several matches by itself', async () => {
    const join = masterJoin(items('item,name\n1,a\n2,b\n2,c\n'), { key: 'item' });
    await refuses(copied(scratch, SALES, join), {
      code: 'OPERATOR',
      line: 5,
      message: /item = 2 is in the master 2 times \(.*line 3 and .*line 4\).*select/,
    });
  });

  for (const [kind, wrap] of [
    ['plain', (it) => it],
    [
      'async',
      (it) =>
        async (...args) =>
          it(...args),
    ],
  ]) {
    it(`lets a ${kind} function select, with value arguments`, async () => {
      const master = items('item,since,name\n1,2024-01-01,old\n1,2024-06-01,new\n2,2025-01-01,later\n');
      const select = wrap((masters, _sale, day) => masters.findLast(({ since }) => since <= day));
      const join = masterJoin(master, { key: 'item', columns: ['name'], select }, '2024-07-01');
      const { csv, rejects } = await copied(scratch, 'item\n1\n2\n1\n', join);
      assert.equal(csv, 'item,name\n1,new\n1,new\n');
      assert.deepEqual(rejects, [
        '3 CONSTRAINT the key item = 2 is in the master, but select chose no record',
      ]);
    });
  }

  it('names the record whose select throws, or gives something else', async () => {
    for (const select of [
      () => assert.fail('no'),
      (masters) => masters,
      ([master]) => ((master.name = 'x'), master),
    ])
      await refuses(copied(scratch, SALES, masterJoin(items(), { key: 'item', select })), {
        code: 'OPERATOR',
        line: 2,
      });
  });

  it('keeps the master from changes by later stages', async () => {
    const master = [
      { id: 1, bytes: Buffer.of(1) },
      { id: 1, bytes: Buffer.of(5) },
    ];
    const made = await piped(
      times(2, () => ({ id: 1 })),
      masterJoin(master, { key: 'id', select: (masters) => masters.pop() }),
      update((record) => record.bytes[0]++),
    );
    assert.deepEqual(
      made,
      times(2, () => ({ id: 1, bytes: Buffer.of(6) })),
    );
    assert.equal(master[1].bytes[0], 5);
  });

  it('takes an array whose records differ in their properties, in a copy', async () => {
    const join = masterJoin([{ item: 1 }, { item: 2n, note: 'b' }], { key: 'item', missed: stop() });
    assert.equal((await copied(scratch, SALES, join)).csv, 'item,count,note\n1,5,\n2,8,b\n');
  });

  it('takes a generator, in a copy and in a pipeline', async () => {
    const join = () =>
      masterJoin([{ item: 1, note: 'a' }].values(), { key: 'item', columns: 'note', missed: stop() });
    assert.equal((await copied(scratch, SALES, join())).csv, 'item,count,note\n1,5,a\n');
    assert.deepEqual(await piped([{ item: 1n }], join()), [{ item: 1n, note: 'a' }]);
    const unlisted = masterJoin([].values(), { key: 'item' });
    await refuses(copied(scratch, SALES, unlisted), { code: 'USAGE', message: /option columns/ });
  });

  it('gives a table the added columns though the model names its own, and lets them be NULL', async () => {
    const join = masterJoin(typed({ id: 'INT', b: { type: 'DATE', nullable: false } }, []), { key: 'id' });
    const records = piped(
      typed({ id: 'INT' }, []),
      restructure(modelOf({ id: { type: 'INT', sqlName: 'ID' } })),
      join,
    );
    const { name, type, sqlName, nullable } = (await join.describe()).columns[1];
    assert.deepEqual([name, type, sqlName, nullable], ['b', 'DATE', 'b', undefined]);
    assert.deepEqual(await records, []);
  });

  it('works with a stream or a master that has no rows', async () => {
    const join = (master) => masterJoin(items(master), { key: 'item', missed: 'keep' });
    assert.equal((await copied(scratch, 'item\n', join(ITEMS))).csv, 'item,name,price\n');
    assert.equal((await copied(scratch, 'item\n1\n', join('item,name\n'))).csv, 'item,name\n1,\n');
  });

  it('fails at a bad row of the master, with its line', async () => {
    const master = { location: items('item\n1\nx\n'), model: modelOf({ item: 'INT' }) };
    await refuses(copied(scratch, SALES, masterJoin(master, { key: 'item' })), {
      code: 'BAD_VALUE',
      line: 3,
    });
  });

  it('refuses a master past its memory limit', async () => {
    const master = times(10_000, (id) => ({ id, name: 'x'.repeat(200) }));
    const join = (maxMegabytes) => piped([{ id: 1 }], masterJoin(master, { key: 'id', maxMegabytes }));
    await refuses(join(1), { code: 'OPERATOR', message: /more than 1 MB to hold the master.*maxMegabytes/ });
    assert.equal((await join(10)).length, 1);
  });

  it('refuses bad options at once', () => {
    for (const options of [
      undefined,
      {},
      { key: [] },
      { key: 'a', masterkey: 'b' },
      { key: 'a', masterKey: ['a', 'b'] },
      { key: 'a', select: 'first' },
      { key: 'a', missed: true },
      { key: 'a', columns: { a: 1 } },
      { key: 'a', maxMegabytes: 0 },
    ])
      assert.throws(() => masterJoin([], options), { code: 'USAGE', message: /masterJoin/ });
    assert.throws(() => masterJoin({ key: 'a' }, { key: 'a' }), { code: 'USAGE' });
  });
});

describe('masterCheck', () => {
  const scratch = useScratch();

  it('passes on unchanged the records that are in the master, however often', async () => {
    const master = scratch.write('items.csv', 'item,count\n1,0\n1,0\n2,0\n');
    const check = masterCheck(master, { key: 'item', missed: scratch.path('missed.csv') });
    assert.equal((await copied(scratch, SALES, check)).csv, 'item,count\n1,5\n2,8\n');
    assert.equal(scratch.read('missed.csv'), 'item,count\n9,6\n,7\n');
  });

  it('asks select', async () => {
    const master = [
      { id: 1, open: false },
      { id: 2, open: true },
    ];
    const select = (masters) => masters.find(({ open }) => open);
    const check = masterCheck(master, { key: 'id', select, missed: stop() });
    assert.deepEqual(await piped([{ id: 1 }, { id: 2 }], check), [{ id: 2 }]);
  });

  it('refuses to keep the misses', () => {
    assert.throws(() => masterCheck([], { key: 'id', missed: 'keep' }), { code: 'USAGE' });
  });
});

describe('Keys', () => {
  const scratch = useScratch();
  const matches = async (type, value, masterType, masterValue) => {
    const made = await piped(
      typed({ k: type }, [{}]),
      update((record) => void (record.k = value)),
      masterCheck(typed({ k: masterType }, [{ k: masterValue }]), { key: 'k', missed: stop() }),
    );
    return made.length === 1;
  };
  const UUID = '123e4567-e89b-12d3-a456-426614174000';

  for (const [expected, ...pair] of [
    [true, 'INT', 1, 'LONG', 1n],
    [true, 'DECIMAL', '1.0', 'LONG', 1n],
    [true, 'DOUBLE', 0.1, 'DECIMAL', '0.10'],
    [true, 'DOUBLE', -0, 'DECIMAL', '0.00'],
    [true, 'DOUBLE', 1e21, 'DECIMAL', '1000000000000000000000'],
    [true, 'LONG', '12', 'INT', 12],
    [false, 'LONG', 9007199254740993n, 'LONG', 9007199254740992n],
    [false, 'DECIMAL', '10', 'DECIMAL', '1.0'],
    [false, 'TEXT', '1.0', 'TEXT', '1'],
    [false, 'TEXT', 'a', 'TEXT', 'A'],
    [false, 'TEXT', '007', 'LONG', 7n],
    [true, 'TEXT', '7', 'LONG', 7n],
    [true, 'TEXT', '2024-01-02', 'DATE', '2024-01-02'],
    [true, 'DATE', '2024-01-02', 'DATETIME', '2024-01-02 00:00:00'],
    [true, 'TIMESTAMPTZ', new Date(1500), 'TIMESTAMPTZ', '1970-01-01T09:00:01.5+09:00'],
    [true, 'UUID', UUID.toUpperCase(), 'UUID', UUID],
    [true, 'BINARY', Uint8Array.of(1, 2), 'BINARY', Buffer.of(1, 2)],
    [true, 'BOOLEAN', 1, 'BOOLEAN', true],
  ]) {
    it(`${pair[0]} ${String(pair[1])} ${expected ? 'is' : 'is not'} ${pair[2]} ${pair[3]}`, async () =>
      assert.equal(await matches(...pair), expected));
  }

  it('of several columns do not collide', async () => {
    const parts = ['', 'a', '\0', '\u0001', 'a\0t', '\0ta', 't', '0', '\u00010'];
    const records = parts.flatMap((a) => parts.map((b) => ({ a, b })));
    const master = records.map((record, at) => ({ ...record, at }));
    assert.deepEqual(await piped(records, masterJoin(master, { key: ['a', 'b'] })), master);
  });

  it('match between files that were guessed differently, with a warning about what cannot', async () => {
    const master = scratch.write('items.csv', 'item,name\n1,a\n002,b\nX9,c\n');
    const join = masterJoin(master, { key: 'item', missed: 'keep' });
    const { csv, summary } = await copied(scratch, 'item\n1\n2\n', join);
    assert.equal(csv, 'item,name\n1,a\n2,\n');
    assertWarnings(summary, /"item" of the master \(TEXT\) with .*\(LONG\).*"002" cannot match any value/);
  });

  it('of types that cannot be equal are refused', async () => {
    await refuses(matches('DATE', '2024-01-02', 'LONG', 1n), {
      code: 'COLUMN_MISMATCH',
      message: /DATE.*LONG/,
    });
  });

  it('that are text on one side and numbers on the other are refused where there is no model', async () => {
    await refuses(piped([{ k: '7' }], masterCheck([{ k: 7 }], { key: 'k' })), { code: 'COLUMN_MISMATCH' });
  });

  it('that are not of their type make bad rows', async () => {
    await refuses(matches('LONG', 'x', 'LONG', 1n), { code: 'BAD_VALUE', column: 'k', line: 1 });
  });
});

describe('A master on standard input', () => {
  const scratch = useScratch();

  it('is read once, although the first rows of the source mislead the guess', async () => {
    scratch.write('in.csv', `id,v\n${'1,1\n'.repeat(70_000)}1,x\n2,y\n`);
    const module = `import { masterCheck, stop } from '${import.meta.resolve('windlass')}';
      export default masterCheck({ location: '-', format: 'csv' }, { key: 'id', missed: stop() });`;
    const args = ['in.csv', 'out.jsonl', '--transform', scratch.write('check.mjs', module), '--json'];
    const { stderr } = await runCopy(args, scratch, { input: 'id\n1\n' });
    assert.equal(JSON.parse(stderr).written, 70_001, stderr);
  });
});
