import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { assertWarnings, refuses } from '../../support/assertions.js';
import { describeQuickOn } from '../../support/databases.js';
import { readAll, times, writeAll } from '../../support/records.js';
import { EVERY_TYPE, EXTREMES } from '../../support/samples.js';
import { useScratch } from '../../support/scratch.js';
import { linesOf, PAST_SAMPLE } from './support.js';

describeQuickOn(['SQLite'], 'JSON Lines', (db) => {
  const scratch = useScratch();
  const load = (lines, options) =>
    copy(scratch.write('in.jsonl', `${lines.join('\n')}\n`), db.location('t'), options);

  for (const [how, model] of [
    ['by the types of the table', undefined],
    ['by a model', EVERY_TYPE],
  ]) {
    it(`brings every type back ${how}`, async () => {
      await writeAll(db.location('t'), EXTREMES, { model: EVERY_TYPE, nonFinite: 'null' });
      const before = await readAll(db.location('t'));
      assertWarnings(await copy(db.location('t'), scratch.path('t.jsonl')), /JSON null/);
      assertWarnings(await copy(scratch.path('t.jsonl'), db.location('t'), { mode: 'truncate', model }));
      assert.deepEqual(
        await readAll(db.location('t')),
        before.map((record) => (record.a_json === 'null' ? { ...record, a_json: null } : record)),
      );
    });
  }

  it('keeps the kind of strings and numbers in a JSON column', async () => {
    const json = db.family === 'sqlite' ? 'JSON_TEXT' : 'JSON';
    await db.exec(`CREATE TABLE t (s ${json}, n ${json}, d ${json})`);
    const lines = ['{"s":"12","n":12,"d":"2024-02-29"}', '{"s":"a\\"b","n":1.5,"d":null}'];
    for (const guess of [true, false]) {
      await load(lines, { mode: 'truncate', in: { guess } });
      await copy(db.location('t'), scratch.path('out.jsonl'));
      assert.equal(scratch.read('out.jsonl'), linesOf(...lines));
    }
  });

  it("lets a table's types decide", async () => {
    const { INT, TEXT, DOUBLE, DATE } = db.types;
    await db.exec(`CREATE TABLE t (i ${INT}, s ${TEXT}, f ${DOUBLE}, d ${DATE}, code ${TEXT})`);
    await load(
      ['{"i":1e3,"s":1e3,"f":1152921504606847000,"d":"20240229","code":"20240229"}', '{"i":"12","s":"x"}'],
      { in: { date: 'yyyyMMdd' } },
    );
    assert.deepEqual(await readAll(db.location('t')), [
      { i: 1000, s: '1e3', f: 2 ** 60, d: '2024-02-29', code: '20240229' },
      { i: 12, s: 'x', f: null, d: null, code: null },
    ]);
    await refuses(load(['{"i":1}', '{"i":1.5}'], { mode: 'append' }), { code: 'BAD_VALUE', line: 2 });
  });

  it('creates a table that holds a late, longer fraction [long]', async () => {
    await load([...times(PAST_SAMPLE, () => '{"n":1.5,"j":[]}'), '{"n":1.125,"j":[]}']);
    assert.deepEqual((await readAll(db.location('t'))).at(-1), { n: '1.125', j: '[]' });
  });
});
