import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { start, WINDLASS } from '../../support/processes.js';

const HEAP_MB = 256;
/** Buffers lie outside the heap, so the system caps all that the process may write to. */
const DATA_MB = 720;

let idleKb;

/** What Node maps before it runs anything comes on top: 50 MB in version 20, and over 500 MB in version 26. */
function dataCapKb() {
  const probe = String.raw`/VmData:\s+(\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1]`;
  idleKb ??= process.platform === 'linux' ? Number(execFileSync(process.execPath, ['--print', probe])) : 0;
  return idleKb + 1024 * DATA_MB;
}

/** Runs Node under a cap on its memory. `input` is an iterable of chunks, and may be endless. */
export async function cappedNode(args, scratch, input = []) {
  const shell = ['bash', '-c', `ulimit -c 0 -d ${dataCapKb()} && exec "$@"`, 'bash'];
  const { child, ended } = start(
    [...shell, process.execPath, `--max-old-space-size=${HEAP_MB}`, ...args],
    scratch,
  );
  // The pipe breaks when the input is refused.
  await pipeline(Readable.from(input), child.stdin).catch(() => {});
  return ended;
}

export function cappedCopy(args, scratch, input) {
  return cappedNode([WINDLASS[1], 'copy', ...args], scratch, input);
}

export function* endless(head, unit) {
  yield Buffer.from(head);
  const chunk = Buffer.from(unit.repeat(Math.ceil(65_536 / unit.length)));
  for (;;) yield chunk;
}

/** Asserts that a copy to a file is refused in one line, and leaves the file as it was. */
export async function assertRefusal({ from, flags = [], input, status = 1, message }, scratch) {
  scratch.write('out.csv', 'old');
  const result = await cappedCopy([from, 'out.csv', ...flags], scratch, input);
  assert.equal(result.status, status, result.stderr.slice(0, 1000));
  assert.match(result.stderr, message);
  assert.match(result.stderr, /^.+\n$/);
  assert.equal(scratch.read('out.csv'), 'old');
}
