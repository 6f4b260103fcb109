import { WindlassError, within } from '../core/errors.js';
import { expand, type Variables } from '../core/options/variables.js';
import { didYouMean } from './nearest.js';
import type { Properties } from './properties.js';

export type Warn = (message: string) => void;

const JAVA_INT_MAX = 2 ** 31 - 1;

/** The keys of a profile or gate script that share a prefix. No message shows a value, as it may be a secret. */
export class Section {
  private readonly prefix: string;

  constructor(
    private readonly properties: Properties,
    private readonly variables: Variables,
    readonly warn: Warn,
    prefix = '',
  ) {
    this.prefix = prefix;
  }

  section(name: string): Section {
    return new Section(this.properties, this.variables, this.warn, `${this.prefix}${name}.`);
  }

  keys(): string[] {
    return [...this.properties.keys()]
      .filter((key) => key.startsWith(this.prefix))
      .map((key) => key.slice(this.prefix.length));
  }

  /** The distinct first parts of the keys. */
  names(): string[] {
    return [...new Set(this.keys().map((key) => key.split('.')[0]!))];
  }

  fullKey(key: string): string {
    return this.prefix + key;
  }

  lineOf(key: string): number | undefined {
    return this.properties.get(this.fullKey(key))?.line;
  }

  /** Trimmed but not expanded. An empty value is none. */
  literal(key: string): string | undefined {
    return trimmed(this.raw(key)) || undefined;
  }

  /** Trimmed, then expanded. An empty value is none. */
  text(key: string): string | undefined {
    return this.expanded(key, trimmed(this.raw(key))) || undefined;
  }

  /** Expanded but not trimmed. */
  untrimmed(key: string): string {
    return this.expanded(key, this.raw(key));
  }

  /** Splits at white space before expanding variables, so that spaces in a variable's value do not split it. */
  words(key: string): string[] {
    return (this.raw(key).match(/(?:\$\{[^}]*\}|[^ \t\r\n])+/g) ?? []).map((word) =>
      this.expanded(key, word),
    );
  }

  list(key: string): string[] {
    return (this.text(key) ?? '').split(',').map(trimmed).filter(Boolean);
  }

  integer(key: string, least: number, most = JAVA_INT_MAX): number | undefined {
    const text = this.text(key);
    if (text === undefined) return undefined;
    const value = /^\+?\d+$/.test(text) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    throw this.refusal(key, `must be a whole number from ${least} to ${most}`);
  }

  missing(key: string): never {
    throw this.refusal(key, 'is required');
  }

  refusal(key: string, problem: string): WindlassError {
    return new WindlassError('USAGE', `${this.fullKey(key)} ${problem}`);
  }

  /** A known key that ends in a dot stands for all below it. */
  unknownKeys(known: readonly string[]): string[] {
    return this.keys().filter(
      (key) => !known.some((each) => (each.endsWith('.') ? key.startsWith(each) : key === each)),
    );
  }

  warnOfUnknownKeys(known: readonly string[]): void {
    for (const key of this.unknownKeys(known)) this.warn(this.describeUnknown(key, known));
  }

  describeUnknown(key: string, known: readonly string[]): string {
    const below = key.slice(key.indexOf('.') + 1);
    const hint = didYouMean(
      key,
      known.map((each) => (each.endsWith('.') ? each + below : each)),
      this.prefix,
    );
    // A stray word may be the rest of a password that was broken over two lines.
    const mayHoldSecret = /pass(?:word|phrase)./i.test(key);
    const shown = !mayHoldSecret && (hint || this.prefix) ? this.fullKey(key) : 'the key';
    return `line ${this.lineOf(key)}: ${shown} is unknown${hint}`;
  }

  private raw(key: string): string {
    return this.properties.get(this.fullKey(key))?.value ?? '';
  }

  private expanded(key: string, value: string): string {
    return within(this.fullKey(key), () => expand(value, this.variables));
  }
}

/** As in Java, a wide or no-break space stays. */
function trimmed(text: string): string {
  return text.replace(/^[^!-\uffff]+|[^!-\uffff]+$/g, '');
}
