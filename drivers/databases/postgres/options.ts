/** A pooler refuses a login that has `options`, and these two are what most users put there. */
const PER_TRANSACTION = /^(?:-c ?|--)(timezone|search[_-]path)=(.*)$/is;

/** One argument of the server's command line, or `-c` with its value. A backslash escapes a space or itself. */
const ARGUMENT = /(?:-c\s+)?(?:\\.|[^\s\\])+/gs;

export interface LoginOptions {
  /** What is sent with the login. */
  readonly options?: string | undefined;
  /** What each transaction sets, as names and values. */
  readonly settings: readonly (readonly [string, string])[];
}

/** Splits libpq's `options` parameter into what is sent at login and what each transaction sets. */
export function parseLoginOptions(given = ''): LoginOptions {
  const kept: string[] = [];
  const settings: [string, string][] = [];
  for (const argument of given.match(ARGUMENT) ?? []) {
    const [, name, value] = PER_TRANSACTION.exec(argument.replace(/^-c\s+/, '-c ')) ?? [];
    if (name === undefined) kept.push(argument);
    else settings.push([name.replace('-', '_'), value!.replace(/\\(.)/gs, '$1')]);
  }
  return { options: kept.join(' ') || undefined, settings };
}
