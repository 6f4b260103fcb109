import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PAGES, readText, ROOT } from '../../support/project.js';

const proseOf = (page) => readText(page).replace(/^ *```.*?^ *```$/gms, '');

/** The relative links of a page, each as a path from the root and perhaps an anchor. */
function linksOf(page) {
  return [...proseOf(page).matchAll(/\]\((?![a-z]+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    path: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

/** As GitHub makes them. */
function anchorsOf(page) {
  return [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

describe('The links in the documentation', () => {
  it('lead to a file and a heading that exist', () => {
    const broken = PAGES.flatMap((page) =>
      linksOf(page)
        .filter(
          ({ path, anchor }) =>
            !existsSync(join(ROOT, path)) || (anchor && !anchorsOf(path).includes(anchor)),
        )
        .map((link) => ({ page, ...link })),
    );
    assert.deepEqual(broken, []);
  });

  it('lead from the index to every page', () => {
    const linked = new Set(linksOf('docs/README.md').map(({ path }) => path));
    assert.deepEqual(
      PAGES.filter((page) => !linked.has(page)),
      ['docs/README.md'],
    );
  });
});
