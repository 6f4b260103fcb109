import { createHash } from 'node:crypto';

/** A seeded random generator, so that any input can be reproduced. */
export class Random {
  private state: number;

  constructor(seed: string) {
    this.state = createHash('sha256').update(seed).digest().readInt32BE() || 1;
  }

  /** From 0 up to, but not including, `bound`. */
  below(bound: number): number {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return Math.floor(((this.state >>> 0) / 2 ** 32) * bound);
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]!;
  }

  /** Gives about one option in `rarity` one of its values. */
  options(choices: Record<string, readonly unknown[]>, rarity: number): Record<string, unknown> {
    const chosen = Object.entries(choices).filter(() => this.oneIn(rarity));
    return Object.fromEntries(chosen.map(([name, values]) => [name, this.pick(values)]));
  }
}
