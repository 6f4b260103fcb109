import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { copy, extend, filter, masterCheck, project, read, restructure, stop, values } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { modelOf } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';
import { piped } from './keyed-support.js';

describe('operators and streams', () => {
  const scratch = useScratch();
  const run = (transform) => copy(values([{ id: 1 }]), scratch.path('out.csv'), { transform });

  for (const [kind, master] of Object.entries({
    reader: () => read(scratch.write('master.csv', 'id\n1\n')),
    stream: () => Readable.from([{ id: 1 }]),
    generator: () => [{ id: 1 }].values(),
  })) {
    it(`refuse a ${kind} that an earlier run has used up`, async () => {
      const known = masterCheck(master(), { key: 'id', missed: stop() });
      await run(known);
      await refuses(run(known), { code: 'USAGE', message: /only once/ });
      assert.equal(scratch.read('out.csv'), 'id\n1\n');
    });
  }

  it('hear of a master that fails before it is read', async () => {
    const master = new Readable({ objectMode: true, read() {} });
    async function* late() {
      await new Promise((resolve) => master.destroy(new Error('lost')).on('close', resolve));
      yield { id: 1 };
    }
    const known = masterCheck(master, { key: 'id' });
    const source = Readable.from(late());
    const opened = Object.assign(source, { describe: async () => modelOf({ id: 'INT' }) });
    known.emit('pipe', opened);
    await known.describe();
    await assert.rejects(piped(opened, known), /lost/);
  });

  it('refuse to be piped twice', async () => {
    const [used, looped] = [filter(Boolean), filter(Boolean)];
    await piped([{ id: 1 }], used);
    // Newer versions of Node refuse it themselves, in pipeline().
    await assert.rejects(piped([{ id: 1 }], used, stop()), { code: /^(USAGE|ERR_STREAM_UNABLE_TO_PIPE)$/ });
    await refuses(() => used.pipe(stop()), { code: 'USAGE', message: /piped already/ });
    await refuses(piped([{ id: 1 }], looped, stop(), looped), { code: 'USAGE', message: /piped already/ });
  });

  it('describe their own model after a stream that has none', async () => {
    for (const shape of [restructure, project, extend]) {
      const shaped = Readable.from([{ price: '1.0' }]).pipe(shape(modelOf({ price: 'DECIMAL' })));
      assert.equal((await shaped.describe()).columns[0].type, 'DECIMAL');
      assert.deepEqual(await shaped.toArray(), [{ price: '1.0' }]);
    }
  });

  it('name the record that lacks a projected property', () =>
    refuses(piped([{ a: 1 }, { b: 1 }], project(['a'])), { message: /record 2: .* no column "a"/ }));
});
