import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { copy } from 'windlass';
import { cuts, holdsFor, records, text } from '../../support/arbitraries.js';
import { cutAt, modelOf } from '../../support/records.js';
import { EVERY_TYPE, withFloatsRounded } from '../../support/samples.js';
import { useScratch } from '../../support/scratch.js';
import { decoded, encoded, linesOf, recordsOf } from './support.js';

const allEscaped = (string) =>
  `"${string.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)}"`;

const spelled = (string, escapes) => (escapes ? allEscaped(string) : JSON.stringify(string));

const value = fc.oneof(
  fc.tuple(text, fc.boolean()).map((parts) => spelled(...parts)),
  fc.stringMatching(/^-?(0|[1-9]\d{0,22})(\.\d{1,5})?([eE][+-]?\d{1,2})?$/),
  fc.json({ maxDepth: 2 }),
  fc.constantFrom('null', 'true', '"2024-02-29"', '"2024-02-29 09:15:00"', '"12"'),
);

const line = fc
  .tuple(
    fc.uniqueArray(fc.tuple(fc.oneof(fc.constantFrom('a', 'A', '__proto__'), text), fc.boolean(), value), {
      selector: ([key]) => key,
      minLength: 1,
      maxLength: 4,
    }),
    fc.constantFrom('', ' ', '\t '),
  )
  .map(([members, space]) =>
    [
      '{',
      members.map(([key, escapes, json]) => [spelled(key, escapes), ':', json].join(space)).join(`${space},`),
      '}',
    ].join(space),
  );

const lines = fc.array(line, { minLength: 1, maxLength: 5 });

const withoutNulls = (object) => new Map(Object.entries(object).filter(([, member]) => member !== null));

const FROM_RECORD = { LONG: Number, DECIMAL: Number, JSON: JSON.parse };

describe('Properties of JSON Lines', () => {
  const scratch = useScratch();

  it('records agree with JSON.parse on input cut at any byte [long]', () =>
    holdsFor([lines, cuts], 500, async (texts, offsets) => {
      const { types, records: found } = await decoded(cutAt(texts.join('\r\n'), offsets));
      const parsed = (record) =>
        new Map(
          [...withoutNulls(record)].map(([key, cell]) => [key, FROM_RECORD[types[key]]?.(cell) ?? cell]),
        );
      assert.deepEqual(
        found.map(parsed),
        texts.map((json) => withoutNulls(JSON.parse(json))),
      );
    }));

  it('a damaged value is refused exactly if JSON.parse refuses it [long]', () =>
    holdsFor(
      [value, fc.nat(), fc.nat(2), fc.constantFrom('', ...'"\\,:[]{}0-+.eu \t\x01n')],
      1500,
      async (json, place, removed, added) => {
        const characters = Array.from(json);
        characters.splice(place % (characters.length + 1), removed, added);
        const damaged = `{"v":${characters.join('')}}`;
        const outcomes = await Promise.allSettled([
          recordsOf(linesOf(damaged), { model: modelOf({ v: 'JSON' }) }).then(([{ v }]) => JSON.parse(v)),
          Promise.resolve(damaged).then((whole) => JSON.parse(whole).v),
        ]);
        const [found, expected] = outcomes;
        if (expected.status === 'fulfilled') assert.deepEqual(found, expected);
        else assert.equal(found.reason?.code, 'BAD_RECORD');
      },
    ));

  it('a copy changes no value and no kind [long]', () =>
    holdsFor([lines], 150, async (texts) => {
      await copy(scratch.write('in.jsonl', linesOf(...texts)), scratch.path('out.jsonl'));
      const [found, expected] = [scratch.read('out.jsonl').split('\n').slice(0, -1), texts].map((all) =>
        all.map((json) => withoutNulls(JSON.parse(json))),
      );
      assert.deepEqual(found, expected);
    }));

  it('strings are written as JSON.stringify writes them [long]', () =>
    holdsFor([fc.oneof(text, fc.string({ unit: 'binary-ascii' }))], 200, async (v) => {
      assert.equal((await encoded([{ v }])).toString(), linesOf(JSON.stringify({ v })));
    }));

  it('records of every type are read as they were written [long]', () =>
    holdsFor([records, cuts], 100, async (written, offsets) => {
      const bytes = await encoded(written, { model: EVERY_TYPE });
      const found = await recordsOf(cutAt(bytes, offsets), { model: EVERY_TYPE });
      const expected = written.map((record) => ({
        ...record,
        a_json: record.a_json === 'null' ? null : record.a_json,
      }));
      assert.deepEqual(withFloatsRounded(found), withFloatsRounded(expected));
    }));
});
