import { constants, createWriteStream, open } from 'node:fs';
import { Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { PendingFile } from '../../../lib/core/contracts/file-store.js';
import { codeOf } from '../../../lib/core/errors.js';
import { fileError } from './errors.js';

// The file system's own calls would block a thread on a named pipe, beyond the reach of any cancellation.

const READER_POLL_MS = 50;

const openDescriptor = promisify(open);

export async function pipeReader(path: string): Promise<Socket> {
  return new Socket({
    fd: await openDescriptor(path, constants.O_RDONLY | constants.O_NONBLOCK),
    writable: false,
  });
}

async function pipeWriter(path: string, signal: AbortSignal): Promise<Socket> {
  for (; ; await setTimeout(READER_POLL_MS, undefined, { signal })) {
    try {
      return new Socket({
        fd: await openDescriptor(path, constants.O_WRONLY | constants.O_NONBLOCK),
        readable: false,
      });
    } catch (error) {
      if (codeOf(error) !== 'ENXIO') throw error;
    }
  }
}

/** A pipe, a device or an open descriptor, which can be written to but not replaced. */
export function directWriter(path: string, isPipe: boolean, signal: AbortSignal): PendingFile {
  return {
    atomic: false,
    async write(chunks) {
      let stream;
      try {
        stream = isPipe ? await pipeWriter(path, signal) : createWriteStream(path, { flags: 'a' });
        await pipeline(chunks, stream, { signal });
      } catch (error) {
        throw fileError('write', path, error);
      } finally {
        stream?.destroy();
      }
    },
    publish: async () => {},
    discard: async () => {},
  };
}
