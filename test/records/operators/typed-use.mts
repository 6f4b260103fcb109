// It is only compiled, against the built package's types.
import { pipeline } from 'node:stream/promises';
import * as w from 'windlass';
interface Sale {
  id: bigint;
  item: string;
  note: string | null;
}
interface Item {
  item: string;
  since: string;
}
const L = { columns: [{ name: 'text', type: 'TEXT' }] } as const;
const items: Item[] = [];
function label(s: Sale, p: string): void {
  s.note = p;
}
const pick = (all: Item[], s: Sale) => all.find((i) => i.since < s.item);
const lines = w.convert(L, (s: Sale) => ({ text: `${w.sourceOf(s)?.line}` }));
const transform = [
  w.update(label, 'x'),
  lines,
  w.filter<Sale>(async (s) => s.id > 1n),
  w.extract(function* (s: Sale) {
    yield s;
  }),
  w.extract(L, (s: Sale, p: string) => s.item.split(p).map((text) => ({ text })), ','),
  w.project(['a']),
  w.extend([{ name: 'a', type: 'INT' }]),
  w.restructure(L),
  w.branch(
    { a: 'a.csv', b: w.stop(), c: { location: 'c.csv', header: false, transform: [w.update(label, 'y')] } },
    (s: Sale) => (s.note ? 'a' : undefined),
  ),
  w.masterJoin(items, { key: 'item', select: pick, missed: 'keep' }),
  w.masterCheck('i.csv', { key: 'item', select: pick, missed: w.stop() }),
  w.masterJoin(w.read<Item>('i.csv'), {
    key: 'item',
    select: (all, s: Sale) => all.find((i) => i.since < s.item),
  }),
  w.summarize({ key: 'item', columns: { n: { count: true } } }),
  w.groupSort({ key: 'item' }, (g: Sale[]) => g[0]),
  w.coGroup([items], { key: 'item' }, ([s, i]: [Sale[], Item[]]) => (i.length ? s : [])),
  w.coGroup(['i.csv'], { key: 'item' }, ([s, i]) => (i.length ? s : [])),
  w.sequence<Sale>('n'),
  w.defaults({ note: (s: Sale) => s.item, item: '0' }),
  w.check({ test: (s: Sale, n: bigint) => s.id > n }, 1n),
  w.stop(),
];
await w.copy(w.values(items), 'o.csv', { transform });
export const job: w.JobDefinition = {
  transfers: { a: { importer: w.empty(L), exporter: 'o.csv', transform } },
};
await pipeline(w.read<Sale>('a.csv'), lines, w.write('o.csv', { model: lines.describe() }));
const kept = (): w.Operator<Sale> => w.filter<Sale>((s) => s.id > 1n);
await pipeline(w.read<Sale>('a.csv'), kept(), kept(), kept(), kept(), kept(), kept(), w.write('o.csv'));
await pipeline([w.values(items), kept(), w.write('o.csv')]);
await pipeline(process.stdin, w.decode<Sale>('csv'), kept(), w.encode('jsonl'), process.stdout);
for await (const sale of w.read<Sale>('a.csv')) {
  label(sale, sale.item);
  sale.note = null;
  // @ts-expect-error A sale has no such property.
  label(sale, sale.since);
}
for await (const l of w.read<Sale>('a.csv').pipe(lines)) l.text.trim();
export const numbered: w.Operator<Sale, Sale> = w.sequence<Sale>('n');
// @ts-expect-error The value argument is text.
w.update(label, 1);
