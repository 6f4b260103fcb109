import type { Duplex, Writable } from 'node:stream';
import type { Model } from '../../core/types.js';

/** The default export of a plug-in module. */
export interface Plugin {
  /** Kinds of location, by the scheme that starts them. */
  readonly resources?: Readonly<Record<string, ResourcePlugin>>;
  /** File formats, by name. */
  readonly formats?: Readonly<Record<string, FormatPlugin>>;
}

export interface PluginCall {
  /** The end's options. From the command line, the plug-in's own are text. */
  readonly options: Readonly<Record<string, unknown>>;
  /** Fires if the transfer fails or is cancelled before its commit. */
  readonly signal: AbortSignal;
}

export interface ResourcePlugin {
  /** The names of its own options. */
  readonly options?: readonly string[];
  /** Gives plain records. A job calls it once to check the source, stops early, and calls it again to read. */
  read?(
    location: string,
    call: PluginCall,
  ): AsyncIterable<object> | Iterable<object> | Promise<AsyncIterable<object> | Iterable<object>>;
  /** Is not called in a dry run. */
  write?(
    location: string,
    call: PluginCall & { readonly model: Model },
  ): PendingWrite | Promise<PendingWrite>;
}

/** Exactly one of `commit` and `abort` follows, or `abort` after a `commit` that failed. */
export interface PendingWrite {
  /** An object-mode stream. Its `finish` means that every record is kept, though not yet shown. */
  readonly records: Writable;
  /** Shows the records, all at once. */
  commit(): void | Promise<void>;
  abort(): void | Promise<void>;
}

export interface FormatPlugin {
  /** Such as `.ltsv`. */
  readonly extensions?: readonly string[];
  /** The names of its own options. */
  readonly options?: readonly string[];
  /** A stream from bytes to plain records. */
  decode?(call: PluginCall): Duplex;
  /** A stream from plain records to bytes or text. */
  encode?(call: PluginCall & { readonly model: Model }): Duplex;
}
