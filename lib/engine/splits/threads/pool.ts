import { setTimeout } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { messageOf, WindlassError } from '../../../core/errors.js';
import type { TaskResult } from '../part.js';
import { type FileTask, runFileTask } from './file-task.js';
import type { Answer, Request } from './worker.js';

/** With more, this thread has enough to do in writing their parts. */
const MOST_TASKS_WITH_OWN_THREAD = 2;

/** How long a cancelled task has to close its connection in good order. */
const GRACE_MS = 5000;

/** A quarter of the default. A batch's buffers are freed only when this fills, and they count far more than it does. */
const YOUNG_MEGABYTES = 12;

type Executor = (task: FileTask) => Promise<TaskResult>;

/** Runs a number of tasks at once. */
export class Pool {
  private readonly controller = new AbortController();
  private readonly workers: Worker[] = [];
  private readonly free: Executor[] = [];
  private readonly running = new Set<Promise<unknown>>();
  private executors = 0;

  constructor(private readonly size: number) {
    if (size <= MOST_TASKS_WITH_OWN_THREAD) this.add((task) => runFileTask(task, this.controller.signal));
  }

  /** Resolves once a task can start. Threads start as they are needed. */
  async whenFree(): Promise<void> {
    if (this.free.length === 0 && this.executors < this.size) this.add(this.thread());
    while (this.free.length === 0) await Promise.race(this.running);
  }

  start(task: FileTask): Promise<TaskResult> {
    this.controller.signal.throwIfAborted();
    const executor = this.free.pop()!;
    const outcome = executor(task);
    const ended: Promise<unknown> = Promise.allSettled([outcome]).then(() => {
      this.running.delete(ended);
      this.free.push(executor);
    });
    this.running.add(ended);
    return outcome;
  }

  /** It never fails. */
  async close(): Promise<void> {
    this.executors = this.size;
    this.controller.abort();
    for (const worker of this.workers) worker.postMessage('cancel' satisfies Request, []);
    await Promise.race([Promise.all(this.running), setTimeout(GRACE_MS, undefined, { ref: false })]);
    await Promise.all(this.workers.map((worker) => worker.terminate()));
  }

  private add(executor: Executor): void {
    this.executors++;
    this.free.push(executor);
  }

  private thread(): Executor {
    // A flag such as --input-type, which is for the user's own program, would stop the thread.
    const worker = new Worker(new URL('./worker.js', import.meta.url), {
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_MEGABYTES },
    });
    this.workers.push(worker);
    let answer: ((given: Answer | WindlassError) => void) | undefined;
    let death: WindlassError | undefined;
    function die(reason: string): void {
      death ??= new WindlassError('INTERNAL', `a thread ended: ${reason}`);
      answer?.(death);
    }
    worker.on('message', (given: Answer) => answer?.(given));
    worker
      .on('error', (error) => die(messageOf(error)))
      .on('exit', (code) => die(`its exit code is ${code}`));

    return async (task) => {
      const given =
        death ??
        (await new Promise<Answer | WindlassError>((resolve) => {
          answer = resolve;
          worker.postMessage(task satisfies Request, []);
        }));
      if ('outcome' in given) return given.outcome;
      throw 'storeError' in given ? new Error(given.storeError) : given;
    };
  }
}
