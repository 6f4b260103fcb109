import type { Attempt } from '../attempt.js';
import type { Endpoint } from '../../endpoints/endpoint.js';
import { messageOf, WindlassError } from '../../core/errors.js';
import { SharedTransaction } from '../../endpoints/tables/shared-transaction.js';
import { Member, type Membership } from './member.js';
import type { DatabaseAliases } from './same-database.js';

/** Transfers that all do everything but their commits, and only then commit, a shared database in one transaction. */
export class CommitGroup implements Membership {
  /** It fails with any member, and then cancels the others. */
  readonly attempt: Attempt;
  private readonly isShared: (database: string) => boolean;
  private readonly aliases: DatabaseAliases | undefined;
  private readonly members: Member[] = [];
  private readonly transactions = new Map<string, SharedTransaction>();

  constructor(attempt: Attempt, isShared: (database: string) => boolean, aliases?: DatabaseAliases) {
    this.aliases = aliases;
    this.attempt = attempt;
    this.isShared = isShared;
  }

  /** A group in which only the databases that several of the targets are in have a shared transaction. */
  static of(targets: readonly Endpoint[], attempt: Attempt, aliases?: DatabaseAliases): CommitGroup {
    return new CommitGroup(attempt, (database) => sharesDatabase(database, targets, aliases), aliases);
  }

  /** The member must then be run, if only to be cancelled. */
  join(name: string, target: Endpoint, parent?: Member): Member {
    const database = databaseOf(target, this.aliases);
    if (database !== undefined && this.isShared(database) && !this.transactions.has(database))
      this.transactions.set(database, new SharedTransaction(this.attempt));
    const shared = this.transactions.get(database!);
    const member = new Member(
      this,
      name,
      shared ? ({ ...target, database, isShared: true, shared } as Endpoint) : target,
      parent,
    );
    this.members.push(member);
    return member;
  }

  /** Waits for every member, and commits or rolls back them all. It throws the first failure. */
  async commit(): Promise<void> {
    const { attempt, members, transactions } = this;
    try {
      // A member's outputs join before it is staged, so this loop sees them.
      for (const member of members) await member.staged;
      if (!attempt.signal.aborted) for (const transaction of transactions.values()) transaction.publish();
      await Promise.all(members.map(({ finished }) => finished));
      // A member that finished early has had time to go stale.
      for (const member of members) if (!attempt.signal.aborted) await member.checkSource();
      await this.commitInTurn();
    } finally {
      await Promise.all([...transactions.values()].map((transaction) => transaction.close()));
    }
  }

  private async commitInTurn(): Promise<void> {
    const { attempt, members } = this;
    attempt.detach();
    let failure: unknown = attempt.signal.reason;
    const committed: string[] = [];
    // Databases go first, as a deferred constraint may still refuse them, and the loads of each go in a row.
    const order = [...new Set(members.map(({ target }) => databaseOf(target)).filter(Boolean)), undefined];
    for (const member of order.flatMap((database) =>
      members.filter(({ target }) => databaseOf(target) === database),
    )) {
      const ended = await member.release(
        failure && new WindlassError('ABORTED', 'the job failed', { cause: failure }),
      );
      if (ended.outcome === 'committed') committed.push(member.name);
      else failure ??= ended.error;
    }
    if (failure && committed.length > 0) {
      const message = `${committed.join(', ')} committed, but the rest did not: ${messageOf(failure)}`;
      throw new WindlassError('COMMIT_UNKNOWN', message, { cause: failure });
    }
    if (failure) throw failure as Error;
  }
}

export function databaseOf(target: Endpoint, aliases?: DatabaseAliases): string | undefined {
  return target.kind === 'table' ? (aliases?.get(target.database) ?? target.database) : undefined;
}

export function sharesDatabase(
  database: string,
  targets: readonly Endpoint[],
  aliases?: DatabaseAliases,
): boolean {
  return targets.filter((target) => databaseOf(target, aliases) === database).length > 1;
}
