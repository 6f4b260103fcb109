import type { Row } from '../../../core/types.js';
import type { Grouper, Member } from './group.js';
import { failureAt } from './key.js';

/** Reads a further input of coGroup, one record ahead. */
export class Cursor {
  private readonly records: AsyncIterable<Row>;
  private readonly grouper: Grouper;
  private iterator: AsyncIterator<Row> | undefined;
  private next: Member | undefined;

  constructor(records: AsyncIterable<Row>, grouper: Grouper) {
    this.records = records;
    this.grouper = grouper;
  }

  /** Of the record ahead; none at the end. */
  get key(): string | undefined {
    return this.next?.key;
  }

  async move(): Promise<void> {
    const read = await (this.iterator ??= this.records[Symbol.asyncIterator]()).next();
    const next = read.done ? undefined : this.grouper.read(read.value);
    if (next && 'reason' in next) throw failureAt(read.value as Row, next);
    this.next = next;
  }

  /** Gives the grouper every record of the key ahead. */
  async gather(): Promise<void> {
    const { key } = this;
    while (this.next && this.key === key) {
      this.grouper.add(this.next);
      await this.move();
    }
  }
}

export function lowest(cursors: readonly Cursor[]): string | undefined {
  let least: string | undefined;
  for (const { key } of cursors) if (key !== undefined && (least === undefined || key < least)) least = key;
  return least;
}
