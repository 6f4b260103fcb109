import type { Command } from 'commander';
import { givenModel } from '../formats/dmdl/given-model.js';
import { Attempt } from '../engine/attempt.js';
import { expandAll } from '../jobs/settings.js';
import { STORES } from '../endpoints/drivers.js';
import type { Scope } from '../endpoints/endpoint.js';
import { resolveLocation } from '../endpoints/resolve-location.js';
import { printable } from '../core/errors.js';
import {
  type OptionsOf,
  SHORTCUTS,
  SOURCE_OPTIONS,
  type SourceOptions,
  TRANSFER_OPTIONS,
} from '../core/options/definitions.js';
import { bind, expand, type Variables } from '../core/options/variables.js';
import type { End } from '../jobs/verify/end.js';
import { exitCodeOf, isClosedPipe } from './exit-codes.js';
import { addFlags, argumentsOf, collect, keysHelp, pairsToOptions } from './flags.js';
import { Interruption } from './interruption.js';
import { addLocationFlags, LOCATIONS_HELP, scopeOf } from './location-flags.js';
import { errorFields } from './report.js';

export interface SourceFlags extends OptionsOf<typeof SHORTCUTS.in> {
  readonly in?: string[];
  readonly model?: string;
  readonly argument?: string[];
  readonly profile?: string;
  readonly plugin?: string[];
}

export function addSourceFlags(command: Command): Command {
  addFlags(command, { ...SHORTCUTS.in, model: TRANSFER_OPTIONS.model });
  command.option('--in <key=value>', 'an option of the source; repeatable', collect);
  return addLocationFlags(command).addHelpText('after', () =>
    [LOCATIONS_HELP, keysHelp('--in', SOURCE_OPTIONS)].join('\n'),
  );
}

/** One run of a command that only reads. */
export class Inspection {
  private readonly flags: SourceFlags;
  private readonly interruption = new Interruption();
  private readonly warnings = new Set<string>();
  private scope: Promise<Scope> | undefined;

  constructor(flags: SourceFlags) {
    this.flags = flags;
  }

  get signal(): AbortSignal {
    return this.interruption.signal;
  }

  readonly warn = (message: string): void => void this.warnings.add(message);

  /** The warnings so far, which will then not be printed. */
  takeWarnings(): string[] {
    const taken = [...this.warnings];
    this.warnings.clear();
    return taken;
  }

  /** Gives the work's exit code, or reports its failure and gives the code of that. */
  async run(work: () => Promise<number>): Promise<number> {
    try {
      const code = await work();
      this.printWarnings();
      return code;
    } catch (error) {
      if (!isClosedPipe(error)) console.error(`error: ${errorFields(error).message}`);
      return this.exitCodeOf(error);
    } finally {
      this.interruption.stop();
    }
  }

  exitCodeOf(error: unknown): number {
    return exitCodeOf(error, this.interruption.received);
  }

  source(location: string): Promise<End> {
    const { in: pairs = [], columns, where, query } = this.flags;
    const shortcuts = Object.entries({ columns, where, query }).filter(([, value]) => value !== undefined);
    return this.end(location, 'in', {
      ...pairsToOptions(pairs, SOURCE_OPTIONS),
      ...Object.fromEntries(shortcuts),
    });
  }

  /** Resolves a location, its options and its model as `copy` does for that side. */
  async end(location: string, side: 'in' | 'out', stated: Record<string, unknown>): Promise<End> {
    const { argument, profile, plugin = [], model: shared } = this.flags;
    const args: Variables | undefined = argument && { kind: 'batch argument', values: argumentsOf(argument) };
    const scope = await (this.scope ??= scopeOf(profile, plugin, this.warn));
    const endpoint = args
      ? resolveLocation(expand(location, args), {
          ...scope,
          bind: (sql, dialect) => bind(sql, dialect, args),
        })
      : resolveLocation(location, scope);
    const given = { ...(shared !== undefined && { model: shared }), ...stated };
    const options = { ...endpoint[side], ...(args ? expandAll(given, args) : given) } as SourceOptions;
    const loaded = options.model ? await givenModel(options.model) : undefined;
    loaded?.warn(this);
    return { endpoint, options, model: loaded?.model };
  }

  /** Writes a line or more to standard output. It fails if the reader has gone. */
  async print(text: string): Promise<void> {
    const attempt = new Attempt(this.signal);
    try {
      const output = await (await STORES.stdio()).create('', attempt);
      await output.write(chunksOf(`${text}\n`));
    } finally {
      await attempt.close();
    }
  }

  printWarnings(): void {
    for (const warning of this.takeWarnings()) console.error(`warning: ${printable(warning)}`);
  }
}

async function* chunksOf(text: string): AsyncGenerator<Buffer> {
  yield Buffer.from(text);
}
