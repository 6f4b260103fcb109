import { realpathSync } from 'node:fs';
import { posix } from 'node:path';
import type { ListedFile, StoreContext } from '../../../core/contracts/file-store.js';
import { WindlassError } from '../../../core/errors.js';
import type { FileEndpoint, Written } from '../file-endpoint.js';
import { InputPattern } from './input-pattern.js';
import { overlap } from './level.js';
import { OutputPattern } from './output-pattern.js';
import { below, type SetPath, setPathOf, splitBefore } from './set-path.js';

/**
 * Removes the run's own outputs from the files that a pattern matches, so that a repeated run does not read them. It
 * throws if outputs cannot be distinguished from inputs, or if skipping one would lose its rows.
 */
export function withoutOwnOutputs(
  files: readonly ListedFile[],
  source: FileEndpoint,
  { base, pattern }: SetPath,
  context: StoreContext,
): readonly ListedFile[] {
  const outputs = (source.ownOutputs?.() ?? []).filter(
    ({ root, path }) => path !== '' && storeOf(root) === storeOf(source.root),
  );
  // Without a wildcard, the user has named each file.
  if (outputs.length === 0 || !pattern.includes('*')) return files;
  const real = source.root === '' ? realPathOf : (path: string): string => posix.normalize(path);
  let inputs = files.map((file) => ({ file, path: real(file.path) }));
  for (const output of outputs.map((each) => new Output(each, real))) {
    const own = new Set(inputs.filter(({ path }) => output.mayWrite(path)));
    const [first] = own;
    if (!first) continue;
    const label = source.root + first.file.path;
    inputs = inputs.filter((input) => !own.has(input));
    if (output.hasValues && !output.base.startsWith(posix.join(real(base), '/')))
      throw refusal(source, label, `may be an output of ${output.label}`);
    if (inputs.some(({ path }) => output.deletes(path)))
      throw refusal(source, label, 'would be replaced while deletePatterns removes the inputs');
    const others = own.size > 1 ? ` and ${own.size - 1} more were` : ' was';
    context.warn(`${label}${others} not read, as the run writes to ${output.label}`);
  }
  return inputs.map(({ file }) => file);
}

function refusal(source: FileEndpoint, file: string, reason: string): WindlassError {
  const message = `${source.label} matches ${file}, which ${reason}; write to another folder, or narrow the pattern`;
  return new WindlassError('UNSAFE', message);
}

/** The names that a target may give to files. */
class Output {
  readonly label: string;
  readonly base: string;
  /** Its names include values or random numbers, so an input file may look like an output. */
  readonly hasValues: boolean;
  private readonly pattern: OutputPattern | undefined;
  private readonly path: string;
  private readonly deletePatterns: InputPattern;

  constructor(endpoint: Written, real: (path: string) => string) {
    const set = setPathOf(endpoint, endpoint.out ?? {}, 'target');
    this.label = endpoint.root + (set ? below(set.base, set.pattern) : endpoint.path);
    this.base = real((set ?? splitBefore(endpoint.path, endpoint.path.length)).base);
    this.pattern = set && new OutputPattern(set.pattern);
    this.hasValues = this.pattern !== undefined && this.pattern.constant === undefined;
    this.path = real(endpoint.path);
    this.deletePatterns = new InputPattern(...[endpoint.out?.deletePatterns ?? []].flat());
  }

  mayWrite(path: string): boolean {
    const { pattern } = this;
    if (!pattern) return path === this.path;
    const name = this.nameOf(path);
    if (name === undefined) return false;
    if (pattern.hasTask) return isNumbered(name, pattern.aroundTask);
    const [levels, shape] = [name.split('/'), pattern.levels];
    return levels.length === shape.length && levels.every((level, at) => overlap(shape[at]!, [level]));
  }

  deletes(path: string): boolean {
    const levels = this.nameOf(path)?.split('/') ?? [];
    return this.deletePatterns.mayCover(levels.map((level) => [level]));
  }

  private nameOf(path: string): string | undefined {
    const start = posix.join(this.base, '/');
    return path.startsWith(start) ? path.slice(start.length) : undefined;
  }
}

/** Whether the name consists of the texts with the same task number between each pair. */
function isNumbered(name: string, texts: readonly string[]): boolean {
  const digits = (name.length - texts.join('').length) / (texts.length - 1);
  const number = name.slice(texts[0]!.length, texts[0]!.length + digits);
  return /^\d{4,}$/.test(number) && texts.join(number) === name;
}

/** Removes the user from a root, because all users of a store see the same files. */
function storeOf(root: string): string {
  return root.replace(/\/\/.*@/, '//');
}

/** Resolves links. A path that does not exist yet cannot be in a listing, so it is only made absolute. */
function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return posix.resolve(path);
  }
}
