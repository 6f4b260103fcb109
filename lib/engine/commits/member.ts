import type { OpenSource, Source } from '../../core/contracts/source.js';
import type { OpenTarget } from '../../core/contracts/target.js';
import type { Attempt } from '../attempt.js';
import { type Result, runTransfer, type Transfer } from '../transfer.js';
import type { Endpoint } from '../../endpoints/endpoint.js';
import { Spool } from '../../core/spool.js';
import type { SharedTransaction } from '../../endpoints/tables/shared-transaction.js';
import { withOutputs } from './with-outputs.js';

export interface Membership {
  readonly attempt: Attempt;
  join(name: string, target: Endpoint, parent?: Member): Member;
}

/** A transfer whose commit waits for its group. It is never repeated by itself. */
export class Member {
  readonly name: string;
  /** The place to write, in the group's transaction if it has one. */
  readonly target: Endpoint;
  /** Its source has been read, or it has failed. */
  readonly staged: Promise<void>;
  /** It has done all but its commit, or it has failed. */
  readonly finished: Promise<void>;
  private readonly group: Membership;
  private readonly parent: Member | undefined;
  private readonly outputs: Member[] = [];
  private readonly ended: Promise<Result>;
  private onStaged!: () => void;
  private onFinished!: () => void;
  private onEnded!: (result: Result) => void;
  private onRelease: ((error: unknown) => void) | undefined;
  private source: Source | undefined;
  /** The first failure of it or its outputs. */
  private failure: unknown;

  constructor(group: Membership, name: string, target: Endpoint, parent: Member | undefined) {
    this.group = group;
    this.name = name;
    this.target = target;
    this.parent = parent;
    this.ended = new Promise((resolve) => (this.onEnded = resolve));
    this.finished = new Promise((resolve) => (this.onFinished = resolve));
    this.staged = Promise.race([this.finished, new Promise<void>((resolve) => (this.onStaged = resolve))]);
  }

  get signal(): AbortSignal {
    return this.group.attempt.signal;
  }

  /** A further target that this one's source feeds. */
  addOutput(target: Endpoint): Member {
    const output = this.group.join(target.label || 'standard output', target, this);
    this.outputs.push(output);
    return output;
  }

  fail(error: unknown): void {
    this.failure ??= error;
    if (this.parent) this.parent.fail(error);
    else this.group.attempt.fail(error);
  }

  /** Resolves, once the group has committed or failed, to what became of it and its outputs. */
  async run(transfer: Transfer): Promise<Result> {
    const shared = this.target.kind === 'table' ? this.target.shared : undefined;
    const own: Transfer = {
      ...transfer,
      openSource: async (context) => (this.source = await transfer.openSource(context)),
    };
    const result = await runTransfer({
      ...own,
      ...(shared && this.inTurn(own, shared)),
      openTarget: this.heldBack(transfer.openTarget),
      signal: transfer.signal ? AbortSignal.any([transfer.signal, this.signal]) : this.signal,
    });
    if (result.outcome !== 'committed') this.fail(result.error);
    this.onFinished();
    this.onEnded(result);
    if (this.parent || this.outputs.length === 0) return result;
    const outputs = this.outputs.map(async ({ name, ended }) => ({ location: name, result: await ended }));
    return withOutputs(result, this.name, await Promise.all(outputs), this.failure);
  }

  /** Fails the group if the source has changed since it was read. It never rejects. */
  async checkSource(): Promise<void> {
    await this.source?.checkUnchanged?.().catch((error: unknown) => this.fail(error));
  }

  /** Lets it commit, or roll back with an error. */
  release(error: unknown): Promise<Result> {
    this.onRelease?.(error);
    return this.ended;
  }

  /** The loads of one database take turns on its one connection. */
  private inTurn({ openSource, onPlan }: Transfer, shared: SharedTransaction): Partial<Transfer> {
    const turn = (): Promise<void> => shared.takeTurn(this.staged, this.onStaged);
    if (!this.parent) {
      let taken: Promise<void> | undefined;
      return { openSource: (context) => (taken ??= turn()).then(() => openSource(context)) };
    }
    // An output that waited with its rows unread would hold up the load that it waits for.
    const spooled: OpenSource = async (context) => {
      const source = await openSource(context);
      onPlan?.(source.columns);
      const spool = await Spool.of(source.batches).finally(() => source.close());
      await turn();
      return { ...source, batches: spool.batches(), close: () => spool.close() };
    };
    return { openSource: spooled, onPlan: undefined };
  }

  private heldBack(open: OpenTarget): OpenTarget {
    const released = (): Promise<void> =>
      new Promise((resolve, reject) => {
        this.onRelease = (error) => (error ? reject(error) : resolve());
        this.onFinished();
      });
    return async (context, sourceName) => {
      const target = await open(context, sourceName);
      return {
        ...target,
        atomic: false,
        async plan(source) {
          const plan = await target.plan(source);
          return { ...plan, commit: () => released().then(() => plan.commit()) };
        },
      };
    };
  }
}
