import type { Command } from 'commander';
import { SOURCE_OPTIONS, TARGET_OPTIONS } from '../core/options/definitions.js';
import { helpSection, keysHelp } from './flags.js';

/** The text of `windlass help options`. */
export function optionsHelp(copy: Command): string {
  return [
    'Defaults are in parentheses. Jobs and programs use the same options, with\nflags in camel case: --max-rejects is maxRejects.',
    helpSection(
      'Flags of copy',
      copy.options.map(({ flags, description }) => [flags, description]),
    ),
    keysHelp('--in', SOURCE_OPTIONS),
    keysHelp('--out', TARGET_OPTIONS),
  ].join('\n');
}
