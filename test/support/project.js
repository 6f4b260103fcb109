import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { run, shellWords, WINDLASS } from './processes.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const readText = (path) => readFileSync(join(ROOT, path), 'utf8');

/** The files at any depth of one of the project's folders, as paths from the root. */
export function filesIn(folder, extension) {
  return readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith(extension))
    .map((name) => join(folder, name));
}

export const PAGES = ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', ...filesIn('docs', '.md')];

/** Each code block of a page in that language, with the `text` block right after it as its output. */
export function blocksOf(page, language) {
  const text = readText(page);
  const pattern = new RegExp('^```' + language + '\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?', 'gms');
  return [...text.matchAll(pattern)].map((match) => ({
    line: text.slice(0, match.index).split('\n').length,
    code: match[1],
    output: match[2],
  }));
}

/** Runs commands from the manual in a shell that has `windlass`, and stops at the first that fails. */
export function runInShell(commands, scratch, options) {
  return run(['sh', '-ec', `windlass() { ${shellWords(WINDLASS)} "$@"; }\n${commands}`], scratch, options);
}
