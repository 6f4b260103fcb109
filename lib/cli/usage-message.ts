import type { Command } from 'commander';
import { printable } from '../core/errors.js';
import { SOURCE_OPTIONS, TARGET_OPTIONS } from '../core/options/definitions.js';

const KEYS = { '--in': SOURCE_OPTIONS, '--out': TARGET_OPTIONS };

/** Commander's message on one line. Where a key of `--in` or `--out` was taken for a flag, it shows how to give it. */
export function usageMessage(message: string, command: Command | undefined): string {
  const [complaint, flag = ''] = /^error: unknown option '--([\w-]+).*?'/.exec(message) ?? [];
  const key = flag.replace(/-([a-z])/g, (_, letter: string) => letter.toUpperCase());
  const ways = Object.entries(KEYS)
    .filter(([name]) => command?.options.some(({ long }) => long === name))
    .filter(([, groups]) => Object.values(groups).some((set: object) => Object.hasOwn(set, key)))
    .map(([name]) => `${name} ${key}=VALUE`);
  return printable(ways.length > 0 ? `${complaint}; did you mean ${ways.join(' or ')}?` : message.trim());
}
