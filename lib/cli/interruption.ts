import { WindlassError } from '../core/errors.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The first signal cancels the work, so that it rolls back; a second ends the process at once. */
export class Interruption {
  received: NodeJS.Signals | undefined;
  private readonly controller = new AbortController();

  constructor() {
    for (const name of SIGNALS) process.on(name, this.onSignal);
    process.once('beforeExit', this.onStall);
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  stop(): void {
    for (const name of SIGNALS) process.off(name, this.onSignal);
    process.off('beforeExit', this.onStall);
  }

  /** Nothing is left to wait for, so a plug-in or a job's module has dropped a callback. */
  private readonly onStall = (): void =>
    this.controller.abort(
      new WindlassError('INTERNAL', 'the transfer has stalled: a plug-in or module never answered'),
    );

  private readonly onSignal = (name: NodeJS.Signals): void => {
    this.stop();
    this.received = name;
    this.controller.abort();
  };
}
