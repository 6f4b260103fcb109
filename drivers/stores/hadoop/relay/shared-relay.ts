import type { Hadoop } from '../hadoop.js';
import { Relay, unlessAborted } from './relay.js';

export interface Lease {
  readonly relay: Relay;
  /** May be called more than once, and never fails. */
  readonly release: () => Promise<void>;
}

const KEPT = new WeakMap<AbortSignal, Map<string, SharedRelay>>();

/** Starts a relay when one is first needed, and stops it when its last user has released it. */
export class SharedRelay {
  private running:
    { readonly started: Promise<Relay | undefined>; readonly stopper: AbortController } | undefined;
  private current: Relay | undefined;
  private users = 0;
  private isRefused = false;

  private constructor(private readonly hadoop: Hadoop) {}

  /** With `keepUntil`, the stores of one cluster and login share a relay, which runs until that fires. */
  static of(hadoop: Hadoop, keepUntil: AbortSignal | undefined): SharedRelay {
    if (!keepUntil || keepUntil.aborted) return new SharedRelay(hadoop);
    const kept = KEPT.get(keepUntil) ?? new Map<string, SharedRelay>();
    KEPT.set(keepUntil, kept);
    const known = kept.get(hadoop.identity);
    if (known) return known;
    const shared = new SharedRelay(hadoop);
    kept.set(hadoop.identity, shared);
    shared.users++;
    keepUntil.addEventListener('abort', () => void shared.leave());
    return shared;
  }

  /** Returns undefined if the launcher will not run a relay. */
  async lease(task: string, signal: AbortSignal): Promise<Lease | undefined> {
    if (this.isRefused) return undefined;
    if (this.current?.hasEnded) this.forget();
    const stopper = new AbortController();
    const running = (this.running ??= { started: Relay.start(this.hadoop, task, stopper.signal), stopper });
    this.users++;
    let left: Promise<void> | undefined;
    const release = (): Promise<void> => (left ??= this.leave());
    try {
      const relay = await unlessAborted(running.started, signal);
      if (this.running === running) this.current = relay;
      if (relay) return { relay, release };
      this.isRefused = true;
    } catch (error) {
      if (!signal.aborted && this.running === running) this.forget();
      await release();
      throw error;
    }
    await release();
    return undefined;
  }

  private async leave(): Promise<void> {
    const { running } = this;
    if (--this.users > 0 || !running) return;
    this.forget();
    running.stopper.abort();
    await running.started.then((relay) => relay?.stop()).catch(() => {});
  }

  private forget(): void {
    this.running = undefined;
    this.current = undefined;
  }
}
