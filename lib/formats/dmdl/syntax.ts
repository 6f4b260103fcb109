import type { TypeName } from '../../core/types.js';
import type { Position } from './position.js';

/** A name, which may have dots. */
export interface Name {
  readonly text: string;
  readonly at: Position;
}

export type LiteralKind = 'string' | 'integer' | 'fraction' | 'boolean';

/** The items of a map are its keys and values in turn. */
export type AttributeValue =
  | (Name & { readonly kind: LiteralKind | 'name' })
  | { readonly kind: 'list' | 'map'; readonly items: readonly AttributeValue[]; readonly at: Position };

export interface Attribute {
  readonly name: Name;
  readonly elements: readonly { readonly name: Name; readonly value: AttributeValue }[];
}

export type Shape = 'list' | 'map';

export type Type =
  | { readonly kind: 'basic'; readonly name: TypeName; readonly at: Position }
  | { readonly kind: 'model'; readonly name: string; readonly at: Position }
  | { readonly kind: Shape; readonly element: Type; readonly at: Position };

export interface Declaration {
  readonly name: Name;
  readonly attributes: readonly Attribute[];
}

export interface Member extends Declaration {
  readonly type: Type | undefined;
  /** The properties that a collection shows, or the collection that it repeats. */
  readonly body: AttributeValue | undefined;
}

export type Part = Name | { readonly members: readonly Member[] };

export interface Rename extends Declaration {
  readonly from: Name;
}

export interface Fold extends Rename {
  readonly aggregate: Name;
}

/** A side of a join, or a summary. */
export interface Term<Mapping> {
  readonly model: Name;
  readonly mappings: readonly Mapping[] | undefined;
  readonly keys: readonly Name[];
}

export type Definition = Declaration &
  (
    | { readonly kind: 'record' | 'projective'; readonly parts: readonly Part[] }
    | { readonly kind: 'joined'; readonly terms: readonly Term<Rename>[] }
    | { readonly kind: 'summarized'; readonly terms: readonly Term<Fold>[] }
  );
