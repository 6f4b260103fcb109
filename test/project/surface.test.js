import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import * as windlass from 'windlass';
import { EXIT } from '../../dist/lib/cli/exit-codes.js';
import { run, WINDLASS } from '../support/processes.js';
import { useScratch } from '../support/scratch.js';

// Programs rely on every name in the fixture. One may be added to it, but none removed or changed.

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');
const PINNED = JSON.parse(read('../fixtures/public-surface.json'));

const distinct = (names) => [...new Set(names)].map(String).toSorted();

const matches = (text, pattern) => distinct([...text.matchAll(pattern)].map(([, name]) => name));

/** Each key of a JSON Schema by its path, with its choices if it has some. */
function keysIn(schema, path = '') {
  if (typeof schema !== 'object' || schema === null) return [];
  return Object.entries(schema).flatMap(([word, value]) => {
    if (word === 'enum') return value.map((choice) => `${path}=${choice}`);
    if (word !== 'properties' && word !== 'definitions' && word !== '$defs') return keysIn(value, path);
    return Object.entries(value).flatMap(([name, own]) => [
      `${path}/${name}`,
      ...keysIn(own, `${path}/${name}`),
    ]);
  });
}

describe('The public surface', () => {
  const scratch = useScratch();
  const command = (...args) => run([...WINDLASS, ...args], scratch);

  it('has its exports', () => {
    assert.deepEqual(Object.keys(windlass), PINNED.exports);
    const declared = matches(read('../../dist/lib/index.d.ts').replace(/from .*/g, ''), /\b([A-Z]\w+)/g);
    assert.deepEqual(declared, PINNED.types);
  });

  it('has its error codes', () => {
    assert.deepEqual(matches(read('../../dist/lib/core/errors.d.ts'), /'([A-Z_]+)'/g), PINNED.errorCodes);
  });

  it('has its commands and their flags [long]', async () => {
    const names = matches((await command('--help')).stdout, /^ {2}(?!help|windlass)([a-z]+) /gm);
    const flags = {};
    for (const name of names) {
      let help = (await command(name, '--help')).stdout;
      if (name === 'copy') help += (await command('help', 'options')).stdout;
      flags[name] = matches(help, /(?<=^ {2}(?:-\w, )?)(--?[\w-]+)/gm);
    }
    assert.deepEqual(flags, PINNED.flags);
  });

  it('has the keys of a job, and so the options of every source and target', () => {
    assert.deepEqual(distinct(keysIn(JSON.parse(read('../../job.schema.json')))), PINNED.jobKeys);
  });

  it('has its exit codes', async () => {
    assert.deepEqual(EXIT, { done: 0, failed: 1, usage: 2, unknown: 3, different: 4 });
    scratch.write('a.csv', 'n\n1\n');
    scratch.write('b.csv', 'n\n2\n');
    for (const [status, ...args] of [
      [0, 'copy', 'a.csv', 'c.csv'],
      [1, 'copy', 'missing.csv', 'c.csv'],
      [2, 'copy', 'a.csv'],
      [4, 'verify', 'a.csv', 'b.csv'],
      [1, 'process'],
    ])
      assert.equal((await command(...args)).status, status, args.join(' '));
  });
});
