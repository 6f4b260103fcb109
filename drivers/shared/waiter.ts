/** Lets one task sleep until a stream's event or failure, which may also come while the task is awake. */
export class Waiter {
  private failure: { readonly error: unknown } | undefined;
  private sleeper: { resolve(): void; reject(error: unknown): void } | undefined;

  get failed(): boolean {
    return this.failure !== undefined;
  }

  readonly wake = (): void => this.sleeper?.resolve();

  readonly fail = (error: unknown): void => {
    this.failure ??= { error };
    this.sleeper?.reject(this.failure.error);
  };

  /** Runs `start` and sleeps until `wake` or `fail`. After a failure it rejects at once. */
  sleep(start?: () => void): Promise<void> {
    return new Promise((resolve, reject) => {
      this.sleeper = { resolve, reject };
      if (this.failure) reject(this.failure.error);
      else start?.();
    });
  }

  /** Turns a call that takes a callback into a promise, which also rejects on `fail`. */
  async call<Result = void>(
    start: (done: (error: unknown, result?: unknown) => void) => void,
  ): Promise<Result> {
    let answer!: { error: unknown; result: unknown };
    await this.sleep(() =>
      start((error, result) => {
        answer = { error, result };
        this.wake();
      }),
    );
    if (answer.error) throw answer.error as Error;
    return answer.result as Result;
  }
}
