import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives each test of the enclosing suite an empty folder. */
export function useScratch() {
  const scratch = {
    folder: '',
    path: (name) => join(scratch.folder, name),
    list: () => readdirSync(scratch.folder).toSorted(),
    read: (name) => readFileSync(scratch.path(name), 'utf8'),
    remove: (name) => rmSync(scratch.path(name), { force: true }),
    write(name, contents) {
      writeFileSync(scratch.path(name), contents);
      return scratch.path(name);
    },
  };
  beforeEach(() => {
    scratch.folder = realpathSync(mkdtempSync(join(tmpdir(), 'windlass-test-')));
  });
  // A stream that was destroyed may still be removing its temporary file.
  afterEach(() => rm(scratch.folder, { recursive: true, force: true, maxRetries: 3 }));
  return scratch;
}
