import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { branch, copy, empty, project, read, runJob, stop, update, values } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { describeQuickOn } from '../../support/databases.js';
import { useScratch } from '../../support/scratch.js';
import { WAYS } from './support.js';

const ROWS = 33_000;
const CSV = `n,note\n${Array.from({ length: ROWS }, (_, n) => `${n},${'x'.repeat(20)}\n`).join('')}`;
const MODEL = {
  columns: [
    { name: 'n', type: 'INT' },
    { name: 'note', type: 'TEXT' },
  ],
};
const byThree = ({ n }) => [undefined, 'one', 'two'][Number(n) % 3];
const countOf = async (location) => (await read(location).toArray()).length;

for (const [way, run] of Object.entries(WAYS)) {
  describe(`branch ${way}`, () => {
    const scratch = useScratch();
    const split = (outputs, after = [], options, target = scratch.path('rest.csv')) =>
      run(scratch.write('in.csv', CSV), [branch(outputs, byThree), ...after], target, options);
    const files = () => ({ one: scratch.path('one.csv'), two: scratch.path('two.jsonl') });

    it('writes each output, through its own operators, and passes on the rest', async () => {
      const two = { location: scratch.path('two.csv'), transform: [project(['n'])], header: false };
      const { written, outputs } = await split({ one: stop(), two });
      assert.deepEqual(
        [written, outputs],
        [ROWS / 3, [{ location: two.location, written: ROWS / 3, rejected: 0 }]],
      );
      assert.ok(scratch.read('two.csv').startsWith('2\n5\n'));
      assert.ok(scratch.read('rest.csv').startsWith('n,note\n0,x'));
    });

    it('merges the outputs that name one file', async () => {
      const location = scratch.path('both.csv');
      const last = branch({ last: location }, ({ n }) => (Number(n) === ROWS - 3 ? 'last' : undefined));
      const { outputs } = await split({ one: location, two: { location, transform: update(() => {}) } }, [
        last,
      ]);
      assert.deepEqual(outputs, [{ location, written: (2 * ROWS) / 3 + 1, rejected: 0 }]);
    });

    it('commits nothing if the last row fails anywhere', async () => {
      const failing = (last) => update(({ n }) => assert.notEqual(Number(n), last));
      await refuses(split(files(), [failing(ROWS - 3)]), { code: 'OPERATOR', line: ROWS - 1 });
      await refuses(split({ ...files(), two: { location: files().two, transform: failing(ROWS - 1) } }), {
        code: 'OPERATOR',
        line: ROWS + 1,
      });
      const model = { columns: [{ name: 'n', type: 'SHORT' }, MODEL.columns[1]] };
      await refuses(split({ ...files(), two: { location: files().two, model } }), {
        code: 'BAD_VALUE',
        line: 32_770,
      });
      await refuses(split({ ...files(), two: `${scratch.path('in.csv')}/two.csv` }), { code: 'IO' });
      assert.deepEqual(scratch.list(), ['in.csv']);
    });

    it('names the row that fails before an output has had any', () =>
      refuses(split(files(), [update(() => assert.fail('no'))]), { code: 'OPERATOR', line: 2 }));

    it('refuses an unknown name, and one file for two outputs', async () => {
      await refuses(split({ one: files().one }), {
        code: 'OPERATOR',
        message: /"two" is none of its outputs/,
      });
      await refuses(split({ one: files().one, two: { location: files().one, header: false } }), {
        code: 'USAGE',
        message: /written twice/,
      });
      await refuses(split({ ...files(), one: scratch.path('rest.csv') }), {
        code: 'USAGE',
        message: /written twice/,
      });
    });
  });

  describeQuickOn(['SQLite'], `branch ${way}`, (database) => {
    const scratch = useScratch();

    it('writes the tables of one database in one transaction [long]', async () => {
      const [one, two, rest] = ['one', 'two', 'rest'].map((name) => database.location(name));
      for (const table of [one, two]) await copy(empty(MODEL), table);
      await copy(values([{ n: ROWS - 3 }], { ...MODEL, key: ['n'] }), rest);
      const split = (mode) =>
        run(scratch.write('in.csv', CSV), [branch({ one, two }, byThree)], rest, { out: { mode } });
      await refuses(split('append'), { code: 'CONSTRAINT', line: ROWS - 1 });
      assert.deepEqual([await countOf(one), await countOf(two), await countOf(rest)], [0, 0, 1]);
      await split('truncate');
      assert.deepEqual(
        [await countOf(one), await countOf(two), await countOf(rest)],
        Array(3).fill(ROWS / 3),
      );
    });
  });
}

describe('branch', () => {
  const scratch = useScratch();
  const parity = ({ n }) => (Number(n) % 2 ? 'odd' : 'even');
  const outputs = () => ({ odd: scratch.path('odd.csv'), even: scratch.path('even.csv') });

  it('has committed when a pipeline that ends in it is done', async () => {
    await pipeline([{ n: 1 }, { n: 2 }], branch(outputs(), parity));
    assert.deepEqual([scratch.read('odd.csv'), scratch.read('even.csv')], ['n\n1\n', 'n\n2\n']);
  });

  it('has rolled back when such a pipeline has failed [long]', async () => {
    async function* broken() {
      for (let n = 0; n < 100_000; n++) yield { n };
      throw new Error('broken');
    }
    const operator = branch(outputs(), parity);
    const closed = new Promise((resolve) => operator.on('close', resolve));
    await assert.rejects(pipeline(broken(), operator, stop()), /broken/);
    await closed;
    assert.deepEqual(scratch.list(), []);
  });

  it('stops reading while an output is slow', async () => {
    let made = 0;
    const source = new Readable({ objectMode: true, read: () => source.push({ n: made++ }) });
    const stuck = {};
    const reached = new Promise((resolve) => (stuck.resolve = resolve));
    const transform = update(() => new Promise(stuck.resolve));
    const done = pipeline(
      source,
      branch({ ...outputs(), odd: { location: outputs().odd, transform } }, parity),
      stop(),
    );
    await reached;
    await new Promise((resolve) => setTimeout(resolve, 100));
    source.destroy(new Error('enough'));
    await assert.rejects(done, /enough/);
    assert.ok(made < 200, String(made));
  });

  it('changes nothing in a dry run, and gives the SQL of its outputs', async () => {
    const transform = branch({ ...outputs(), odd: `sqlite:${scratch.path('db')}#odd` }, parity);
    const { statements } = await copy(values([{ n: 1 }]), scratch.path('rest.csv'), {
      transform,
      dryRun: true,
    });
    assert.match(statements.join('\n'), /CREATE TABLE .*odd/);
    assert.deepEqual(
      scratch.list().filter((name) => name !== 'db'),
      [],
    );
  });

  for (const commit of ['each', 'together']) {
    it(`uses a job's resources and modes, with commit: ${commit}`, async () => {
      const job = {
        commit,
        maxProcesses: 2,
        resources: { db: `sqlite:${scratch.path('db')}` },
        transfers: {
          split: {
            importer: values([{ n: 1n }, { n: 2n }, { n: 3n }]),
            transform: branch({ odd: '@db#odd', even: '@db#even' }, parity),
            exporter: '@void',
          },
          other: { importer: values([{ n: 9n }]), exporter: '@db#other' },
          ...(commit === 'each' && { back: { importer: '@db#odd', exporter: scratch.path('odd.csv') } }),
        },
      };
      await runJob(job);
      const { transfers } = await runJob(job);
      assert.deepEqual(
        transfers[0].outputs.map(({ written }) => written),
        [2, 1],
      );
      assert.equal(await countOf(`sqlite:${scratch.path('db')}#odd`), 2);
      if (commit === 'each') assert.equal(scratch.read('odd.csv'), 'n\n1\n3\n');
    });
  }
});
