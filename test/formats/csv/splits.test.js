import assert from 'node:assert/strict';
import { copy } from 'windlass';
import { refuses } from '../../support/assertions.js';
import { readAll, times } from '../../support/records.js';
import { useScratch } from '../../support/scratch.js';

describe('The rules of CSV in splits', () => {
  const scratch = useScratch();
  const rowsOf = (cell, delimiter = ',') => times(60, (id) => `${id}${delimiter}${cell(id)}\n`).join('');
  const split = (name, text, options) =>
    copy(scratch.write(name, text), scratch.path('out.jsonl'), { parallel: 2, splitBytes: 20, in: options });

  it('skip units and footers that are longer than a split', async () => {
    const notes = 'a note that is longer than a split\n'.repeat(2);
    const csv = `id,v\n${notes}${rowsOf(() => 1)}${notes}`;
    const { written, splits } = await split('in.csv', csv, { skipAfterHeader: 2, skipFooter: 2 });
    assert.deepEqual([written, splits > 2], [60, true]);
  });

  it('[long] refuse a footer, a stray quote and swallowed rows', async () => {
    await refuses(split('in.csv', `id,v\n${rowsOf(() => 1)}Total,60\n`), { line: 62, message: /skipFooter/ });
    await refuses(split('in.csv', `id,v\n${rowsOf((id) => (id === 50 ? '"x"y' : 'x'))}`), { line: 51 });
    const tsv = `id\tv\n${rowsOf((id) => ({ 50: '"open', 52: '5"' })[id] ?? 'x', '\t')}`;
    await refuses(split('in.tsv', tsv), { line: 51, message: /quote: ''/ });
  });

  it('[long] read decimal commas that only another split proves', async () => {
    await split('in.csv', `id,v\n${rowsOf((id) => (id === 30 ? '"2,05"' : '"2,5"'))}`);
    assert.deepEqual((await readAll(scratch.path('out.jsonl'))).at(-1), { id: 60n, v: '2.5' });
  });
});
