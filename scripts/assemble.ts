// Compiles the AssemblyScript in kernels/ into one WebAssembly module, unless that is newer than its sources.
import { spawnSync } from 'node:child_process';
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
  // Importing the compiler would also bring its global types into this project.
  const compiler = fileURLToPath(import.meta.resolve('assemblyscript/bin/asc.js'));
  const entries = files.filter((path) => /^kernels[\\/][^\\/]+\.ts$/.test(path));
  const flags = '-O3 --noAssert --runtime stub --enable simd --use abort= --disableWarning 112 --debug'.split(
    ' ',
  );
  const command = [compiler, ...entries, ...flags, '--outFile', OUTPUT];
  process.exitCode = spawnSync(process.execPath, command, { cwd: ROOT, stdio: 'inherit' }).status ?? 1;
}
