import type { Job } from '../jobs/job.js';
import type { Defaults } from '../endpoints/endpoint.js';
import type { Log } from '../jobs/log/log.js';
import { type OptionSet, SOURCE_OPTIONS, TARGET_OPTIONS } from '../core/options/definitions.js';
import { fromText } from '../core/options/parse-options.js';
import type { Section } from './section.js';

// `resource.NAME.in.OPTION` and `resource.NAME.out.OPTION` are a profile's form of `--in` and `--out`. WindGate passes
// over such keys, so both programs can share the profile.

export const OPTION_KEYS = ['in.', 'out.'];

/** Matches a flag in a message. It also matches quoted text, which is the user's own and must stay unchanged. */
const FLAG = /"(?:[^"\\]|\\.)*"|(?<=^|[ (])--(?:(in|out) (?=\w+=)|(mode|key) (?=\w)|allow-empty\b)/g;

/** The options of a resource's sources and targets, with those that its section sets by name. */
export function withOptions(section: Section, own: Defaults): Defaults {
  const read = (side: keyof Defaults, sets: Record<string, OptionSet>): object | undefined => {
    const keys = section.section(side);
    if (keys.keys().length === 0) return own[side];
    const known: OptionSet = Object.assign({}, ...Object.values(sets));
    const given = keys.keys().map((name) => [name, fromText(known, name, keys.text(name) ?? '')]);
    return { ...own[side], ...Object.fromEntries(given) };
  };
  return { in: read('in', SOURCE_OPTIONS), out: read('out', TARGET_OPTIONS) };
}

/** Wraps a log so that messages suggest the equivalent profile key in place of a flag of `copy`. */
export function showingProfileKeys(log: Log, { transfers }: Job): Log {
  let failed: string | undefined;
  const writer =
    (level: keyof Log): Log['info'] =>
    (fields: { transfer?: string }, message) => {
      // The job's last line repeats the error of the transfer that failed first.
      if (level === 'error') failed ??= fields.transfer;
      const transfer = transfers.find(({ name }) => name === (fields.transfer ?? failed));
      log[level](fields, transfer ? respelled(message, transfer) : message);
    };
  return { debug: log.debug.bind(log), info: writer('info'), warn: writer('warn'), error: writer('error') };
}

function respelled(message: string, { source, target }: Job['transfers'][number]): string {
  return message.replace(FLAG, (match, side?: string, shortcut?: string) => {
    if (match.startsWith('"')) return match;
    if (side === 'in') return `${resourceOf(source)}.in.`;
    return `${resourceOf(target)}.out.${side ? '' : shortcut ? `${shortcut}=` : 'allowEmpty=true'}`;
  });
}

function resourceOf(location: unknown): string {
  return `resource.${/^@([\w-]+)/.exec(location as string)?.[1]}`;
}
