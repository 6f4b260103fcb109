import { addAbortSignal, type Readable, type Writable } from 'node:stream';
import type { FileStore } from '../../core/contracts/file-store.js';
import { messageOf, WindlassError } from '../../core/errors.js';

/** A store whose one file is a stream. What was written cannot be taken back, and the output is left open. */
export function streamStore(input: () => Readable, output: () => Writable): FileStore {
  return {
    async open(_path, { signal }) {
      const stream = addAbortSignal(signal, input());
      // The reader gets any error when it iterates. Until then, the error must not crash the process.
      stream.on('error', () => {});
      return { chunks: stream, size: undefined, close: async () => void stream.destroy() };
    },

    async create(_path, { signal }) {
      const stream = output();
      const send = (chunk: Buffer): Promise<void> =>
        new Promise((resolve, reject) => {
          signal.throwIfAborted();
          const abort = (): void => reject(signal.reason);
          signal.addEventListener('abort', abort);
          stream.write(chunk, (cause) => {
            signal.removeEventListener('abort', abort);
            // The stream will also emit this error, which must not crash the process.
            if (cause) stream.once('error', () => {});
            if (cause)
              reject(new WindlassError('IO', `cannot write the output: ${messageOf(cause)}`, { cause }));
            else resolve();
          });
        });
      return {
        atomic: false,
        async write(chunks) {
          for await (const chunk of chunks) await send(chunk);
        },
        publish: async () => {},
        discard: async () => {},
      };
    },
  };
}
