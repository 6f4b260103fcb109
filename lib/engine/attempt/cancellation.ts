import { WindlassError } from '../../core/errors.js';

/** An abort signal that keeps the first failure, and that a parent's signal also fires. */
export class Cancellation {
  private readonly controller = new AbortController();
  private isDetached = false;

  constructor(private readonly parent?: AbortSignal) {
    if (parent?.aborted) this.cancel();
    else parent?.addEventListener('abort', this.cancel);
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  fail(error: unknown): void {
    if (!this.isDetached) this.controller.abort(error);
  }

  whenFailed(listener: (error: unknown) => void): void {
    const { signal } = this;
    if (signal.aborted) listener(signal.reason);
    else signal.addEventListener('abort', () => listener(signal.reason));
  }

  /** Fails, and returns the first failure, since later ones only follow from it. An unknown commit outranks any other. */
  causeOf(error: unknown): unknown {
    this.fail(error);
    return this.signal.aborted && !isCommitUnknown(error) ? this.signal.reason : error;
  }

  /** Ignores every later failure. Call it before a commit, and when the work has ended. */
  detach(): void {
    this.isDetached = true;
    this.parent?.removeEventListener('abort', this.cancel);
  }

  private readonly cancel = (): void => {
    const cause: unknown = this.parent?.reason;
    const isOwnFailure = cause instanceof WindlassError && cause.code === 'INTERNAL';
    this.fail(isOwnFailure ? cause : new WindlassError('ABORTED', 'the transfer was cancelled', { cause }));
  };
}

export function isCommitUnknown(error: unknown): boolean {
  return error instanceof WindlassError && error.code === 'COMMIT_UNKNOWN';
}
