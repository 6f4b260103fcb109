// Compiles the AssemblyScript in kernels/ into one WebAssembly module, unless that is newer than its sources.
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));
const OUTPUT = 'dist/lib/core/kernels.wasm';

const changedAt = async (path: string): Promise<number> => (await stat(join(ROOT, path))).mtimeMs;

const files = (await readdir(join(ROOT, 'kernels'), { recursive: true })).map((name) =>
  join('kernels', name),
);
const sources = ['kernels', ...files, 'lib/core/kernel-codes.ts', 'scripts/assemble.ts', 'package.json'];
const builtAt = await changedAt(OUTPUT).catch(() => 0);

if (Math.max(...(await Promise.all(sources.map(changedAt)))) >= builtAt) {
  const { main } = await import('assemblyscript/asc');
  const entries = files.filter((path) => /^kernels[\\/][^\\/]+\.ts$/.test(path));
  const flags = '-O3 --noAssert --runtime stub --enable simd --use abort= --disableWarning 112 --debug'.split(' ');
  const { error } = await main([...entries, ...flags, '--baseDir', ROOT, '--outFile', OUTPUT], {
    stderr: process.stderr,
  });
  if (error) process.exitCode = 1;
}
