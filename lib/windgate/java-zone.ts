import { quoted, WindlassError } from '../core/errors.js';

const REGIONAL = /^[A-Z]\w+\/[\w/+-]+$/;

/** The zone in which WindGate's JVM would have read and written times, if it has a name. */
export function javaZone(): string | undefined {
  const given = /-Duser\.timezone=([^\s'"]+)/.exec(process.env.WINDGATE_OPTS ?? '')?.[1];
  // The sign in an Etc/GMT name is the opposite of Java's.
  const timeZone = given?.replace(
    /^GMT([+-])0?(\d{1,2}?)(?::?00)?$/,
    (_, sign: string, hours: string) => `Etc/GMT${sign === '+' ? '-' : '+'}${hours}`,
  );
  const name = resolved(timeZone, given);
  if (name !== 'UTC' && (!REGIONAL.test(name) || name === 'Etc/Unknown')) return undefined;
  // Node turns some names into older ones, which a server may lack.
  const typed = timeZone ?? process.env.TZ ?? '';
  return REGIONAL.test(typed) ? typed : name;
}

function resolved(timeZone: string | undefined, given: string | undefined): string {
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone }).resolvedOptions().timeZone ?? '';
  } catch {
    throw new WindlassError(
      'USAGE',
      `user.timezone in WINDGATE_OPTS must be a name such as Asia/Tokyo, not ${quoted(given!)}`,
    );
  }
}
