import assert from 'node:assert/strict';
import { FILE_SOURCE_OPTIONS } from '../../dist/lib/core/options/files.js';
import { helpOf } from '../../dist/lib/core/options/parse-options.js';
import { BUILT_IN } from '../../dist/lib/formats/built-in.js';
import { PARSERS } from '../../dist/scripts/fuzz/parsers.js';

describe('Every built-in format', () => {
  const missingFrom = (names) => [...BUILT_IN.keys()].filter((name) => !names.includes(name));

  it('is named in the help of the format option', () => {
    assert.deepEqual(missingFrom(helpOf(FILE_SOURCE_OPTIONS, 'format').split(/[^\w-]+/)), []);
  });

  it('has a fuzz target in scripts/fuzz', () => {
    assert.deepEqual(missingFrom(Object.keys(PARSERS)), []);
  });
});
