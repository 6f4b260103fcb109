#!/usr/bin/env node
import module from 'node:module';
import { setFlagsFromString } from 'node:v8';

const SIGNALLED = 128;
const SHORT_OF_MEMORY_BYTES = 100e6;

// Node 22 and later keep the compiled code for the next run.
module.enableCompileCache?.();
// They also have this. Without it, pg loads all of `fetch` to learn where it runs.
globalThis.navigator ??= { userAgent: 'Node.js' };

const { main } = await import('../dist/lib/cli/main.js');
// V8 counts dead buffers as growth of our small heap, and would start to mark all of it again every few batches. This
// follows the import, as V8 rejects cached code once a flag has changed.
setFlagsFromString('--no-incremental-marking');
// Without marking, a long run piles up garbage, so it comes back once memory is short. Dead buffers are then freed at
// once, and the young generation stops growing.
const memoryWatch = setInterval(() => {
  if (process.memoryUsage.rss() < SHORT_OF_MEMORY_BYTES) return;
  setFlagsFromString('--incremental-marking');
  // A later V8 may lack these, and would print an error.
  if (process.versions.node.startsWith('20.'))
    setFlagsFromString('--no-concurrent-array-buffer-sweeping --semi-space-growth-factor=1');
  clearInterval(memoryWatch);
}, 1000).unref();
process.exitCode = await main(process.argv.slice(2));
// Output that nobody reads would keep an interrupted process alive.
if (process.exitCode > SIGNALLED) process.exit();
// So would a timer or socket that a plug-in left open.
setTimeout(() => process.exit(), 5000).unref();
