import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import { filesIn, readText } from '../support/project.js';

/** The folders in the architecture's table, from the bottom up. */
const LAYERS = [...readText('docs/architecture.md').matchAll(/^\| `(lib\/\w+|drivers)` /gm)].map(
  ([, name]) => name,
);

/** What each file imports, be it at once, on use or only as types. */
const IMPORTS = new Map(
  [...filesIn('lib', '.ts'), ...filesIn('drivers', '.ts')].map((file) => [
    file,
    [...readText(file).matchAll(/(?:from |import\()'(\..*?)\.js'/g)].map(([, path]) =>
      join(dirname(file), `${path}.ts`),
    ),
  ]),
);

const folderOf = (file) => file.split('/', 3).join('/');
const layerOf = (file) => LAYERS.findIndex((layer) => file.startsWith(`${layer}/`));

function importsWhere(isWrong) {
  return [...IMPORTS].flatMap(([file, imported]) =>
    imported.filter((other) => isWrong(file, other)).map((other) => `${file} imports ${other}`),
  );
}

describe('The architecture', () => {
  it('lists every folder', () => {
    assert.deepEqual(
      [...IMPORTS.keys()].filter((file) => layerOf(file) < 0),
      ['lib/index.ts'],
    );
  });

  it('has each folder import only those listed before it', () => {
    assert.deepEqual(
      importsWhere((file, other) => file !== 'lib/index.ts' && layerOf(other) > layerOf(file)),
      [],
    );
  });

  it('has drivers import no other driver, and one file import them', () => {
    const mayImport = (file, driver) => file === 'lib/endpoints/drivers.ts' || folderOf(file) === driver;
    const isDriver = (file) => /^drivers\/(?!shared)/.test(file);
    assert.deepEqual(
      importsWhere((file, other) => isDriver(other) && !mayImport(file, folderOf(other))),
      [],
    );
  });

  it('has no cycle of imports', () => {
    const cleared = new Set();
    function visit(file, path) {
      assert.ok(!path.includes(file), [...path, file].join(' imports '));
      if (cleared.has(file)) return;
      for (const other of IMPORTS.get(file)) visit(other, [...path, file]);
      cleared.add(file);
    }
    for (const file of IMPORTS.keys()) visit(file, []);
  });

  it('gives every database driver the same files', () => {
    const databases = [...IMPORTS.keys()]
      .filter((file) => /^drivers\/databases\/\w+\/index\.ts$/.test(file))
      .map(dirname);
    const names = ['session', 'catalog', 'dialect', 'types', 'select', 'splits', 'loaders', 'errors'];
    const expected = databases.flatMap((folder) => names.map((name) => `${folder}/${name}.ts`));
    assert.notEqual(databases.length, 0);
    assert.deepEqual(
      expected.filter((file) => !IMPORTS.has(file)),
      [],
    );
  });
});
