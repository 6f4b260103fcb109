/**
 * A script that stops, with its JVMs, within a second of losing its reader. If it outlived a killed run, it would work
 * on the same files as the run that recovers them, and one could remove what the other has just put in place.
 */
export function tethered(script: string): string {
  return `(trap '' PIPE; while printf .; do sleep 1 >/dev/null; done; kill -TERM -$$) </dev/null 2>/dev/null &
tether=$!
(${script})
status=$?
kill $tether
exit $status`;
}
