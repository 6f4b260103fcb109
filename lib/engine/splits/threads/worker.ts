import { parentPort } from 'node:worker_threads';
import { messageOf } from '../../../core/errors.js';
import type { TaskResult } from '../part.js';
import { type FileTask, runFileTask } from './file-task.js';

// The program of a thread. It runs one task at a time.

export type Request = FileTask | 'cancel';
export type Answer = { readonly outcome: TaskResult } | { readonly storeError: string };

const port = parentPort!;
const controller = new AbortController();

port.on('message', (request: Request) => {
  if (request === 'cancel') controller.abort();
  else {
    runFileTask(request, controller.signal).then(
      (outcome) => port.postMessage({ outcome } satisfies Answer),
      (error: unknown) => port.postMessage({ storeError: messageOf(error) } satisfies Answer),
    );
  }
});
