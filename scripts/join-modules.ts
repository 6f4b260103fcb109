// Joins the compiled modules that are always loaded together, since loading them one by one would be most of a small
// run. Each module keeps its path in dist/, as a file that re-exports its part of a chunk.
import { readFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type ChunkingContext, type Plugin } from 'rolldown';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));
const DIST = join(ROOT, 'dist');

/** Nearly every run needs these, so each list and all that it imports is one chunk. */
const ROOTS = {
  common: [
    'lib/jobs/api/copy.js',
    'lib/formats/csv/decoder.js',
    'lib/formats/csv/encoder.js',
    'drivers/stores/local/store.js',
  ],
  cli: ['lib/cli/main.js'],
};

/** A run needs a small part of these, so that part is joined too, with the file of each one's licence. */
const JOINED_PACKAGES = new Map([
  ['valibot', 'LICENSE.md'],
  ['fastest-levenshtein', 'LICENSE.md'],
  ['hyparquet', 'LICENSE'],
  ['hyparquet-writer', 'LICENSE'],
]);

/** The names of the packages that a module's path lies in, outermost first. */
function packagesOf(id: string): string[] {
  const names = id.split(/[\\/]/);
  return names.filter((name, at) => names[at - 1] === 'node_modules' && JOINED_PACKAGES.has(name));
}

const chunks = new Map<string, string>();

/** A module joins the chunk of its importers if they share one, so whatever is loaded on first use stays so. */
function chunkOf(id: string, graph: ChunkingContext): string {
  if (chunks.size === 0) {
    for (const [name, paths] of Object.entries(ROOTS)) {
      const reached = new Set(paths.map((path) => join(DIST, path)));
      for (const each of reached) {
        if (!chunks.has(each)) chunks.set(each, name);
        for (const imported of graph.getModuleInfo(each)?.importedIds ?? []) reached.add(imported);
      }
    }
  }
  if (!chunks.has(id)) {
    const [joinedPackage] = packagesOf(id);
    if (joinedPackage) return joinedPackage;
    const { importers, dynamicImporters } = graph.getModuleInfo(id)!;
    const [shared, ...others] = new Set(importers.map((importer) => chunkOf(importer, graph)));
    const own = relative(DIST, id).slice(0, -'.js'.length).replace(/[\\/]/g, '-');
    chunks.set(id, others.length + dynamicImporters.length === 0 ? (shared ?? own) : own);
  }
  return chunks.get(id)!;
}

/** A module finds files such as a thread's program from its own URL, wherever its code has gone. */
const keepModuleUrls: Plugin = {
  name: 'keep module URLs',
  transform: (code, id) =>
    code.replaceAll(
      'import.meta.url',
      () => `new URL(${JSON.stringify(`module:${id}`)}, import.meta.url).href`,
    ),
  renderChunk: (code, { fileName }) =>
    code.replace(/"module:((?:[^"\\]|\\.)*)"/g, (_, id: string) =>
      JSON.stringify(relative(dirname(join(DIST, fileName)), JSON.parse(`"${id}"`) as string)),
    ),
};

const input: Record<string, string> = {};
for (const folder of ['lib', 'drivers']) {
  for (const name of await readdir(join(ROOT, folder), { recursive: true })) {
    const module = /^(.*)(?<!\.d)\.ts$/.exec(join(folder, name))?.[1];
    if (module) input[module] = join(DIST, `${module}.js`);
  }
}

function licenceOf(name: string): string {
  return `/* ${name}\n\n${readFileSync(join(ROOT, 'node_modules', name, JOINED_PACKAGES.get(name)!), 'utf8')}*/\n`;
}

await build({
  input,
  platform: 'node',
  external: (id) => !id.startsWith('.') && !isAbsolute(id) && !JOINED_PACKAGES.has(id.split('/')[0]!),
  preserveEntrySignatures: 'allow-extension',
  checks: { ineffectiveDynamicImport: false },
  plugins: [keepModuleUrls],
  output: {
    dir: DIST,
    chunkFileNames: 'lib/chunks/[name].js',
    comments: false,
    postBanner: ({ moduleIds }) => [...new Set(moduleIds.flatMap(packagesOf))].map(licenceOf).join(''),
    codeSplitting: {
      includeDependenciesRecursively: false,
      groups: [{ name: chunkOf, debugName: 'chunks' }],
    },
  },
});
