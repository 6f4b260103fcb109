import type { SourceColumn } from '../../core/contracts/source.js';
import type { Recipe } from '../../core/contracts/target.js';
import type { Resource } from '../../endpoints/endpoint.js';
import type { TargetColumn } from '../../core/target-column.js';
import type { Reading } from '../reading/reading.js';

/** What is known of a transfer before it is opened. */
export interface Outline {
  readonly location: string;
  /** The resources that the source and the operators name. */
  readonly resources: ReadonlyMap<string, Resource>;
  readonly arguments: Readonly<Record<string, string>> | undefined;
  readonly reading: Reading;
  /** The module that exports the operators. */
  readonly transform: string | undefined;
  /** Absent if a bad row fails the transfer. */
  readonly maxRejects: number | undefined;
}

/** All that a task needs besides its split. It can be cloned to another thread or process, and may hold secrets. */
export interface Brief extends Outline {
  readonly common: unknown;
  /** The source's columns, before any reshaping. */
  readonly columns: readonly SourceColumn[];
  readonly targetColumns: readonly (TargetColumn | undefined)[];
  /** Present if tasks encode the target's bytes themselves. */
  readonly recipe: Recipe | undefined;
  readonly canGuessAgain: boolean;
}
