import { nameFinder } from '../../core/names.js';
import type { Key, Scanner } from './scanner.js';

/** Maps the keys of one file to columns. */
export class KeyColumns {
  private readonly indexes: Map<string, number>;
  private readonly findChosen: ((name: string) => number) | undefined;

  /** Names that the user chose also match a key in another case, unless the file has the exact one too. */
  constructor(
    private readonly names: readonly string[],
    areChosen: boolean,
    private readonly scanner: Scanner,
  ) {
    this.indexes = new Map(names.map((name, index) => [name, index]));
    this.findChosen = areChosen ? nameFinder(names) : undefined;
  }

  /** Returns -1 if the key has no column. */
  columnOf(key: Key): number {
    return (key.column ??= this.find(key.name));
  }

  private find(name: string): number {
    const exact = this.indexes.get(name);
    if (exact !== undefined) return exact;
    const index = this.findChosen?.(name) ?? -1;
    return index < 0 || this.scanner.known.has(this.names[index]!) ? -1 : index;
  }
}
