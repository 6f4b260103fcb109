import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { coGroup, groupSort } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { modelOf, times } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';
import { copied, piped, typed } from './keyed-support.js';

const CSV = 'k,v,tag\n,1,a\n9,9.5,b\n9,10,c\n9,,d\n9,10.0,e\n10,3,f\n';

describe('groupSort', () => {
  const scratch = useScratch();

  it('sorts each group by value, and keeps ties as they came', async () => {
    const tags = async (order) => {
      const { csv } = await copied(
        scratch,
        CSV,
        groupSort({ key: 'k', order }, (records) => records),
      );
      return csv.match(/[a-f]$/gm).join('');
    };
    assert.equal(await tags(undefined), 'abcdef');
    assert.equal(await tags('v'), 'adbcef');
    assert.equal(await tags(['-v']), 'acebdf');
    assert.equal(await tags(['V desc', '-tag']), 'aecbdf');
  });

  for (const [kind, make] of Object.entries({
    'a record or nothing': (records, least) => (records.length >= least ? { n: records.length } : undefined),
    'a promise of an array': async (records, least) =>
      records.length >= least ? [{ n: records.length }] : [],
    async *'an async generator'(records, least) {
      if (records.length >= least) yield { n: records.length };
    },
  })) {
    it(`takes ${kind}, of another model`, async () => {
      const options = { key: 'k', model: modelOf({ n: 'INT' }) };
      assert.equal((await copied(scratch, CSV, groupSort(options, make, 2))).csv, 'n\n4\n');
      const together = coGroup([[]], options, ([records], least) => make(records, least), 2);
      assert.equal((await copied(scratch, CSV, together)).csv, 'n\n4\n');
    });
  }

  it('refuses input out of order, with its line and a hint', async () => {
    await refuses(
      copied(
        scratch,
        'k\na\nb\nB\n',
        groupSort({ key: 'k' }, () => {}),
      ),
      {
        code: 'OPERATOR',
        line: 4,
        message: /k = "B" comes after k = "b".*COLLATE "C" NULLS FIRST/,
      },
    );
  });

  it('names the group whose function throws', async () => {
    const operator = groupSort({ key: 'k' }, (records) => assert.equal(records.length, 1));
    await refuses(copied(scratch, CSV, operator), { code: 'OPERATOR', line: 3 });
  });

  it('limits the memory of one group, and not of all', async () => {
    const run = (make) =>
      piped(
        times(20_000, make),
        groupSort({ key: 'k', maxMegabytes: 1 }, ([first]) => first),
      );
    await refuses(
      run(() => ({ k: 1 })),
      { code: 'OPERATOR', message: /more than 1 MB to hold one group/ },
    );
    assert.equal((await run((id) => ({ k: Math.ceil(id / 100) }))).length, 200);
  });

  it('is not called without records', async () => {
    assert.deepEqual(
      await piped(
        [],
        groupSort({ key: 'k' }, () => assert.fail()),
      ),
      [],
    );
  });

  it('refuses bad options', async () => {
    assert.throws(() => groupSort({ key: 'k' }), { code: 'USAGE' });
    assert.throws(() => groupSort({ order: 'k' }, () => {}), { code: 'USAGE' });
    const misspelt = groupSort({ key: 'k', order: '-w' }, () => {});
    await refuses(piped(typed({ k: 'INT' }, []), misspelt), { code: 'COLUMN_MISMATCH', column: 'w' });
  });
});

describe('coGroup', () => {
  const scratch = useScratch();
  const model = modelOf({ tags: 'TEXT' });
  const tagsOf = (groups) => ({
    tags: groups.map((group) => group.map(({ tag }) => tag).join('')).join('/'),
  });

  it('calls once for each key of any input, with a key and an order for each', async () => {
    const others = [
      { input: scratch.write('b.csv', 'id,tag\n,p\n2,q\n9.0,r\n9,s\n11,t\n'), key: 'id', order: '-tag' },
      [
        { k: 2, v: 2, tag: 'x' },
        { k: 2n, v: 1, tag: 'y' },
        { k: 12, v: 0, tag: 'z' },
      ],
    ];
    const { csv } = await copied(scratch, CSV, coGroup(others, { key: 'k', order: 'v', model }, tagsOf));
    assert.equal(csv, 'tags\na/p/\n/q/yx\ndbce/sr/\nf//\n/t/\n//z\n');
  });

  it('closes a half-read input when the run fails', async () => {
    const endless = () =>
      Readable.from(
        (function* () {
          for (let k = 9; ; k++) yield { k, tag: 'x' };
        })(),
      );
    for (const run of [
      (operator) => copied(scratch, CSV, operator),
      (operator) => piped([{ k: 9 }], operator),
    ]) {
      const input = endless();
      const closed = new Promise((resolve) => input.on('close', resolve));
      await refuses(run(coGroup([input], { key: 'k' }, () => assert.fail('stop'))), { code: 'OPERATOR' });
      await closed;
    }
  });

  it('gives the groups of the others when the stream is empty', async () => {
    assert.deepEqual(await piped([], coGroup([[{ k: 1, tag: 'a' }]], { key: 'k' }, tagsOf)), [
      { tags: '/a' },
    ]);
  });

  it('names the input that is out of order', async () => {
    const source = scratch.write('b.csv', 'k,tag\n1,a\n30,b\n20,c\n');
    const operator = coGroup([source], { key: 'k', model }, tagsOf);
    await refuses(copied(scratch, CSV, operator), { code: 'OPERATOR', source, line: 4 });
  });

  it('reads the others only as far as it needs, and holds one group [long]', async () => {
    let taken = 0;
    function* other() {
      while (taken < 20_000) yield { k: ++taken };
    }
    const operator = coGroup([other()], { key: 'k', maxMegabytes: 0.01 }, ([, [{ k }]]) => ({
      ahead: taken - k,
    }));
    const made = await piped(Readable.from([{ k: 10_000 }]), operator);
    assert.equal(made.length, 20_000);
    assert.ok(made.every(({ ahead }) => ahead <= 1));
  });

  it('refuses a group of another input past the limit', async () => {
    const operator = coGroup([times(20_000, () => ({ k: 1 }))], { key: 'k', maxMegabytes: 1 }, () => {});
    await refuses(piped([], operator), { code: 'OPERATOR', message: /maxMegabytes/ });
  });

  it('refuses bad inputs at once', () => {
    for (const others of [
      'b.csv',
      [],
      [{ k: 1 }],
      [{ input: 'b.csv', keys: 'a' }],
      [{ input: 'b.csv', key: ['a', 'b'] }],
    ])
      assert.throws(() => coGroup(others, { key: 'k' }, () => {}), { code: 'USAGE' });
  });
});
