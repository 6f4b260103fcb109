#!/usr/bin/env node
import module from 'node:module';

const SIGNALLED = 128;

// Node 22 and later keep the compiled code for the next run.
module.enableCompileCache?.();
// They also have this. Without it, pg loads all of `fetch` to learn where it runs.
globalThis.navigator ??= { userAgent: 'Node.js' };

const { main } = await import('../dist/lib/cli/main.js');
process.exitCode = await main(process.argv.slice(2));
// Output that nobody reads would keep an interrupted process alive.
if (process.exitCode > SIGNALLED) process.exit();
// So would a timer or socket that a plug-in left open.
setTimeout(() => process.exit(), 5000).unref();
