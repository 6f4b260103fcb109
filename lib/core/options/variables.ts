import type { Dialect } from '../contracts/dialect.js';
import { quoted, WindlassError } from '../errors.js';

export interface Variables {
  /** What a message calls one of them. */
  readonly kind: 'environment variable' | 'batch argument';
  readonly values: Readonly<Record<string, string | undefined>>;
}

export const ENVIRONMENT: Variables = { kind: 'environment variable', values: process.env };

/** The value of `name` or `name-default`. An empty value counts as given. */
function valueOf(placeholder: string, { kind, values }: Variables): string {
  const [, name = '', fallback] = /^([^-]*)(?:-(.*))?$/s.exec(placeholder)!;
  const value = (Object.hasOwn(values, name) ? values[name] : undefined) ?? fallback;
  if (value === undefined)
    throw new WindlassError('USAGE', `the ${kind} ${quoted(name)} is not set, and has no default`);
  return value;
}

/** Pastes in `${name}` and `${name-default}`, in one pass. */
export function expand(text: string, variables: Variables): string {
  return text.replace(/\$\{([^}]*)\}/g, (_, placeholder: string) => valueOf(placeholder, variables));
}

/** Puts in `:{name}` and `:{name-default}` as string literals, except within quoted names and comments. */
export function bind(sql: string, { quotedOrComment, literal }: Dialect, variables: Variables): string {
  const token = new RegExp(String.raw`${quotedOrComment.source}|:\{[^}]*\}`, 'gs');
  return sql.replace(token, (text) => {
    if (text.endsWith("'") && /:\{\w+(?:-[^}]*)?\}/.test(text) && !/^(?:--|#)/.test(text)) {
      throw new WindlassError('USAGE', `${text} has an argument inside quotes; :{name} brings its own`);
    }
    if (!text.startsWith(':{')) return text;
    const value = valueOf(text.slice(2, -1), variables);
    if (value.includes('\0')) throw new WindlassError('USAGE', `the value of ${text} has a NUL character`);
    // The spaces keep a letter before it from making it another kind of literal.
    return ` ${literal(value)} `;
  });
}
