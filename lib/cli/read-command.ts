import { Readable } from 'node:stream';
import type { Command } from 'commander';
import { printable } from '../core/errors.js';
import {
  type OptionsOf,
  SHORTCUTS,
  SOURCE_OPTIONS,
  type SourceOptions,
  TRANSFER_OPTIONS,
} from '../core/options/definitions.js';
import { expand, type Variables } from '../core/options/variables.js';
import { STORES } from '../endpoints/drivers.js';
import type { Scope } from '../endpoints/endpoint.js';
import { sourceOptionsOf } from '../endpoints/open.js';
import { resolveLocation } from '../endpoints/resolve-location.js';
import { Cancellation } from '../engine/attempt/cancellation.js';
import type { Input } from '../engine/read-only.js';
import { loadGivenModel } from '../formats/dmdl/given-model.js';
import { expandAll } from '../jobs/settings.js';
import { exitCodeOf, isClosedPipe } from './exit-codes.js';
import { addFlags, argumentsOf, collect, pairsToOptions } from './flags.js';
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
  return addLocationFlags(command).addHelpText('after', LOCATIONS_HELP);
}

/** One run of a command that only reads. */
export class ReadCommand {
  private readonly interruption = new Interruption();
  private readonly warnings = new Set<string>();
  private scope: Promise<Scope> | undefined;

  constructor(private readonly flags: SourceFlags) {}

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

  async source(location: string): Promise<Input> {
    const { in: pairs = [], columns, where, query } = this.flags;
    const shortcuts = Object.entries({ columns, where, query }).filter(([, value]) => value !== undefined);
    const input = await this.input(location, 'in', {
      ...pairsToOptions(pairs, SOURCE_OPTIONS),
      ...Object.fromEntries(shortcuts),
    });
    return { ...input, options: sourceOptionsOf(input.endpoint, input.options) };
  }

  /** Resolves a location, its options and its model as `copy` does for that side. The options are not validated. */
  async input(location: string, side: 'in' | 'out', stated: Record<string, unknown>): Promise<Input> {
    const { argument, profile, plugin = [], model: shared } = this.flags;
    const values = argument && argumentsOf(argument);
    const args: Variables | undefined = values && { kind: 'batch argument', values };
    const scope = await (this.scope ??= scopeOf(profile, plugin, this.warn));
    const endpoint = resolveLocation(args ? expand(location, args) : location, {
      ...scope,
      arguments: values,
    });
    const given = { ...(shared !== undefined && { model: shared }), ...stated };
    const options = { ...endpoint[side], ...(args ? expandAll(given, args) : given) } as SourceOptions;
    return {
      endpoint,
      options,
      model: options.model ? await loadGivenModel(options.model, this.warn) : undefined,
    };
  }

  /** Writes a line or more to standard output. It fails if the reader has gone. */
  async print(text: string): Promise<void> {
    const cancellation = new Cancellation(this.signal);
    try {
      const output = await (
        await STORES.stdio()
      ).create('', { signal: cancellation.signal, warn: this.warn });
      await output.write(Readable.from([Buffer.from(`${text}\n`)]));
    } finally {
      cancellation.detach();
    }
  }

  printWarnings(): void {
    for (const warning of this.takeWarnings()) console.error(`warning: ${printable(warning)}`);
  }
}
