import type { Readable, Writable } from 'node:stream';

/** A POSIX shell, here or on another host, that reads its script from `stdin`. */
export interface Shell {
  /** It reports no errors; `ended` tells why it no longer takes data. */
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Never rejects. It may wait for `stdout` and `stderr` to be read. */
  readonly ended: Promise<ShellExit>;
  /** Makes it end soon. It may be called at any time. */
  stop(): void;
}

/** With `lost`, the script may still be running. */
export type ShellExit = { readonly status: number } | { readonly signal: string } | { readonly lost: string };

export type OpenShell = (signal: AbortSignal) => Promise<Shell>;

/** How long a shell that was told to stop may take. */
export const GRACE_MS = 5000;

/** Quotes text as one shell argument. */
export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/**
 * A script that stops, with its JVMs, within a second of losing its reader. If it outlived a killed run, it would work
 * on the same files as the run that recovers them, and one could remove what the other has just put in place.
 */
export function stopWhenOrphaned(script: string): string {
  return `(trap '' PIPE; while printf .; do sleep 1 >/dev/null; done; kill -TERM -$$) </dev/null 2>/dev/null &
tether=$!
(${script})
status=$?
kill $tether
exit $status`;
}
