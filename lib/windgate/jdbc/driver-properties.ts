import { WindlassError } from '../../core/errors.js';
import { didYouMean } from '../nearest.js';
import type { Section } from '../section.js';

/** Ignoring one of these might give a connection less protection than was asked for. */
const ABOUT_SECURITY =
  /ssl|tls|fips|cert|cipher|crypt|key(?:store|file)|^(?:hex)?key|publickey|truststore|auth|credential|password|gss|sspi|spnego|kerberos|jaas|socketfactory|socks|proxy|read_?only|open_mode/i;

/** The properties of a JDBC driver. `reportRest` reports those that were never read. */
export class DriverProperties {
  private readonly values: ReadonlyMap<string, string>;
  private readonly unnamed: ReadonlySet<string>;
  private readonly known = new Set<string>();

  /** `winner` decides which value is used if both the URL and the profile's keys give a property. */
  constructor(
    private readonly section: Section,
    query: string,
    winner: 'url' | 'keys',
  ) {
    const inUrl = [...new URLSearchParams(query)];
    const group = section.section('properties');
    const inKeys = [
      ...group.keys().map((name) => [name, group.untrimmed(name)] as const),
      ...['user', 'password'].flatMap((name) => {
        const value = section.text(name);
        return value === undefined ? [] : [[name, value] as const];
      }),
    ];
    const names = inUrl.map(([name]) => name);
    this.values = new Map(winner === 'url' ? [...inKeys, ...inUrl] : [...inUrl, ...inKeys]);
    // Do not show names that follow a password: an unescaped & may have split the password there.
    this.unnamed = new Set(
      names.filter((_, at) => names.slice(0, at).some((name) => /password/i.test(name))),
    );
  }

  get(name: string): string | undefined {
    this.known.add(name);
    return this.values.get(name);
  }

  /** A name with no value is true. */
  flag(name: string): boolean | undefined {
    return this.choice(name, { '': true, true: true, yes: true, 1: true, false: false, no: false, 0: false });
  }

  /** Looks the property's value up in `meanings`, ignoring case, and refuses any other value. */
  choice<Meaning>(name: string, meanings: Record<string, Meaning>): Meaning | undefined {
    const value = this.get(name)?.trim().toLowerCase();
    if (value === undefined) return undefined;
    const match = Object.entries(meanings).find(([word]) => word.toLowerCase() === value);
    if (!match)
      throw this.refusal(name, `must be one of ${Object.keys(meanings).filter(Boolean).join(', ')}`);
    return match[1];
  }

  refusal(name: string, problem: string): WindlassError {
    return new WindlassError('USAGE', this.about(name, problem));
  }

  /** Warns of unread properties, and refuses those that affect security. `ignored` are those that only tune the Java driver. */
  reportRest(ignored: readonly string[]): void {
    const known = [...this.known, ...ignored];
    for (const name of [...this.values.keys()].filter((each) => !known.includes(each))) {
      const hint = didYouMean(name, known);
      const shown = this.unnamed.has(name) && !hint ? 'after the password' : name;
      if (ABOUT_SECURITY.test(name))
        throw this.refusal(shown, `matters for security, and cannot be honoured${hint}`);
      this.section.warn(this.about(shown, `is unknown, and has no effect${hint}`));
    }
  }

  private about(name: string, problem: string): string {
    return `${this.section.fullKey('url')}: the driver property ${name} ${problem}`;
  }
}
