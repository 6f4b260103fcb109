import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import {
  convert,
  copy,
  empty,
  extend,
  extract,
  filter,
  project,
  read,
  restructure,
  sourceOf,
  stop,
  update,
  values,
  write,
} from 'windlass';
import { refuses } from '../../support/assertions.js';
import { useScratch } from '../../support/scratch.js';
import { WAYS } from './support.js';

const CSV = 'id,price,tags\n1,19.90,a b\n2,0.10,\n9007199254740993,5.00,c\n';
const modelOf = (types) => ({ columns: Object.entries(types).map(([name, type]) => ({ name, type })) });

for (const [way, run] of Object.entries(WAYS)) {
  describe(`operators ${way}`, () => {
    const scratch = useScratch();
    const through = async (operators, options, csv = CSV) => {
      await run(scratch.write('in.csv', csv), operators, scratch.path('out.csv'), options);
      return scratch.read('out.csv');
    };

    it('update and filter, with value arguments and promises', async () => {
      const raise = (order, by) => (order.id += by);
      const isNot = async (order, id) => (await setImmediate(order.id)) !== id;
      assert.equal(
        await through([update(raise, 10n), filter(isNot, 12n)]),
        'id,price,tags\n11,19.90,a b\n9007199254741003,5.00,c\n',
      );
    });

    it('convert, and keep the position of each record', async () => {
      const model = modelOf({ id: 'LONG', line: 'INT' });
      const operators = [
        filter(({ tags }) => tags),
        convert(model, (order) => ({ id: order.id, line: sourceOf(order).line })),
      ];
      assert.equal(await through(operators), 'id,line\n1,2\n9007199254740993,4\n');
    });

    it('extract from arrays, generators, one record or none', async () => {
      const split = extract(modelOf({ tag: 'TEXT' }), ({ tags }) => tags?.split(' ').map((tag) => ({ tag })));
      const twice = extract(async function* (record) {
        yield record;
        yield record;
      });
      const unless = extract((record, tag) => (record.tag === tag ? null : record), 'b');
      const mark = update((record) => (record.tag += '!'));
      assert.equal(await through([split, twice, unless, mark]), 'tag\na!\na!\nc!\nc!\n');
    });

    it('project, extend and restructure', async () => {
      const head = async (...operators) => (await through(operators)).split('\n', 2).join('|');
      assert.equal(await head(project(['PRICE', 'id'])), 'price,id|19.90,1');
      assert.equal(await head(project(modelOf({ id: 'TEXT' }))), 'id|1');
      assert.equal(
        await head(
          extend([{ name: 'n', type: 'INT' }]),
          update((order) => (order.n = 7)),
        ),
        'id,price,tags,n|1,19.90,a b,7',
      );
      assert.equal(await head(restructure(modelOf({ n: 'INT', id: 'LONG' }))), 'n,id|,1');
      for (const operator of [
        project(['nope']),
        extend([{ name: 'ID', type: 'INT' }]),
        extend(modelOf({ id: 'LONG' })),
      ])
        await refuses(through([operator]), { code: 'COLUMN_MISMATCH' });
      await refuses(() => through([project([])]), { code: 'USAGE', message: /at least one column/ });
    });

    it('name the source row of an exception, and change nothing', async () => {
      const cause = new TypeError('no tags');
      const fail = ({ tags }) => (tags ? [] : Promise.reject(cause));
      const throwing = function* ({ tags }) {
        if (!tags) throw cause;
        yield* [];
      };
      for (const operator of [
        update(fail),
        filter(fail),
        extract(fail),
        extract(throwing),
        update((order) => [...throwing(order)]),
      ]) {
        await refuses(through([project(['tags']), operator]), {
          code: 'OPERATOR',
          message: /in\.csv, line 3: \w+ failed: no tags/,
          line: 3,
          cause,
        });
      }
      assert.deepEqual(scratch.list(), ['in.csv']);
    });

    it("take one object many times, but a class's instance only once", async () => {
      class Tag {
        #n = 0;
        get n() {
          return this.#n;
        }
        set n(n) {
          this.#n = n;
        }
      }
      const model = modelOf({ n: 'INT' });
      const numbered = (make) => {
        let n = 0;
        const next = () => Object.assign(make(), { n: ++n });
        return [convert(model, next), extract(model, () => [next()])];
      };
      const [plain, tag] = [{}, new Tag()];
      for (const at of [0, 1]) {
        assert.equal(await through([numbered(() => plain)[at]]), 'n\n1\n2\n3\n');
        assert.equal(await through([numbered(() => new Tag())[at]]), 'n\n1\n2\n3\n');
        await refuses(through([numbered(() => tag)[at]]), {
          code: 'OPERATOR',
          line: 3,
          message: /of a class twice/,
        });
      }
    });

    it('check what a function gives against the model', async () => {
      const made = (record) => through([convert(modelOf({ n: 'BYTE' }), () => record)]);
      await refuses(made({ n: 300 }), {
        code: 'BAD_VALUE',
        column: 'n',
        line: 2,
        source: scratch.path('in.csv'),
      });
      await refuses(made({ m: 1 }), { code: 'BAD_RECORD', column: 'm' });
      await refuses(made(undefined), { code: 'OPERATOR', message: /it gave undefined/ });
      await refuses(through([update((order) => ({ ...order }))]), {
        code: 'OPERATOR',
        message: /use convert/,
      });
    });

    it('reject a bad result with its source row', async () => {
      const rejects = scratch.path('bad.jsonl');
      const small = convert(modelOf({ id: 'INT' }), ({ id }) => ({ id }));
      assert.equal(await through([small], { rejects }), 'id\n1\n2\n');
      assert.match(scratch.read('bad.jsonl'), /^\{"source":".*in\.csv","line":4,"column":"id",.*\n$/);
    });

    it('keep the header when no record is left', async () => {
      assert.equal(await through([stop()]), 'id,price,tags\n');
    });
  });
}

describe('operators', () => {
  const scratch = useScratch();
  const table = () => `sqlite:${scratch.path('db')}#t`;

  it("count the source's rows as read, and reject its bad ones with their own text", async () => {
    const {
      read: taken,
      written,
      rejected,
    } = await copy(scratch.write('in.csv', 'n\n1\n"x"\n3\n'), scratch.path('out.csv'), {
      model: modelOf({ n: 'INT' }),
      transform: extract((record) => [record, record, record]),
      rejects: scratch.path('bad.jsonl'),
    });
    assert.deepEqual([taken, written, rejected], [3, 6, 1]);
    assert.equal(JSON.parse(scratch.read('bad.jsonl')).text, '"x"');
  });

  it('start again when the guess was wrong [long]', async () => {
    const source = scratch.write('in.csv', `n\n${'1\n'.repeat(300_000)}007\n`);
    await copy(source, table(), { transform: filter(({ n }) => String(n) !== '1') });
    assert.deepEqual(await read(table()).toArray(), [{ n: '007' }]);
  });

  it("let an existing table's type win over a guess, but refuse a misspelt property", async () => {
    await copy(empty(modelOf({ n: 'DECIMAL' })), table());
    const source = scratch.write('in.csv', 'n\n1\n');
    await copy(source, table(), { transform: update((record) => (record.n = '1.5')) });
    assert.deepEqual(await read(table()).toArray(), [{ n: '1.5' }]);
    const misspelt = update((record) => (record.m = 1));
    await refuses(copy(source, table(), { mode: 'append', transform: misspelt }), {
      message: /"m": the model has no such column/,
    });
  });

  it('serve many transfers, and take values as a source', async () => {
    const transform = update((record) => (record.n *= 2n));
    const source = values([{ n: 1n }, { n: 2n }]);
    await copy(source, table(), { transform });
    await copy(source, table(), { transform, mode: 'append' });
    assert.deepEqual(
      (await read(table()).toArray()).map(({ n }) => n),
      [2n, 4n, 2n, 4n],
    );
    assert.deepEqual(await source.toArray(), [{ n: 1n }, { n: 2n }]);
  });

  it("work on anyone's records, which they number", async () => {
    const records = () =>
      Readable.from([
        { a: 1, b: 2 },
        { b: 3, a: null },
      ]);
    assert.deepEqual(
      await records()
        .pipe(project(['a']))
        .toArray(),
      [{ a: 1 }, { a: null }],
    );
    await refuses(
      pipeline(
        records(),
        update(({ a }) => a.toFixed()),
        stop(),
      ),
      { message: /^the stream, record 2: update failed/ },
    );
    await refuses(pipeline([1], filter(Boolean), stop()), { code: 'BAD_RECORD' });
  });

  it('hold back a function that gives records without end', async () => {
    let made = 0;
    const endless = extract(function* (record) {
      for (;;) yield (made++, record);
    });
    await assert.rejects(
      pipeline(values([{ n: 1 }]), endless, async (records) => {
        let taken = 0;
        for await (const _ of records) if (await setImmediate(++taken === 100)) throw new Error('enough');
      }),
    );
    assert.ok(made < 200, String(made));
  });

  it('refuse what is no operator or function', async () => {
    assert.throws(() => update('x'), { code: 'USAGE' });
    await refuses(copy(empty(), '-', { transform: [() => {}] }), {
      code: 'USAGE',
      message: /must be an operator/,
    });
    await refuses(pipeline(read(scratch.path('missing.csv')), filter(Boolean), write(table())), {
      code: 'NOT_FOUND',
    });
  });
});

describe('restructure', () => {
  const scratch = useScratch();

  it("writes a file by its model's CSV attributes", async () => {
    const transform = restructure({ ...modelOf({ paid: 'BOOLEAN' }), csv: { true: 'Y', false: 'N' } });
    await copy(scratch.write('in.csv', 'id,paid\n1,true\n'), scratch.path('out.csv'), { transform });
    assert.equal(scratch.read('out.csv'), 'Y\r\n');
  });
});
