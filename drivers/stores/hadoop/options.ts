export interface HadoopOptions {
  readonly ssh?: string;
  readonly privateKey?: string;
  readonly passPhrase?: string;
  readonly knownHosts?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly envFile?: string;
  readonly timeout?: number;
  /** Keeps the JVM that serves this store, and others with the same options, running until it fires. */
  readonly keepUntil?: AbortSignal;
}

/** In milliseconds; 0 for no limit. */
export function timeoutMsOf({ timeout = 60 }: HadoopOptions): number {
  return Math.ceil(1000 * timeout);
}
