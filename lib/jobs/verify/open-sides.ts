import type { Context } from '../../core/contracts/context.js';
import type { OpenSource, Source } from '../../core/contracts/source.js';
import { conversionOf } from '../../engine/convert/conversion.js';
import { withGuessedTypes } from '../../engine/guess/guess.js';
import { sourceAt } from '../../endpoints/open.js';
import type { Endpoint } from '../../endpoints/endpoint.js';
import { FIRMNESS, sideColumn } from './common-type.js';
import type { Side } from './comparable.js';
import type { End } from './end.js';

/** A copy leaves untyped cells as they are, unless its target has one of these. */
const SPELLING_OPTIONS = ['true', 'false', 'date', 'datetime', 'decimal'];

interface OpenSides {
  readonly sides: readonly [Side, Side];
  readonly rereadable: boolean;
  /** Both were left as text, which types might yet show to be the same. */
  readonly mayNeedTypes: boolean;
}

/** Two files of untyped text are given types only if `guess` asks, or if there will be no second chance. */
export async function openSides(
  ends: readonly [End, End],
  guess: boolean,
  context: Context,
  opened: Source[],
): Promise<OpenSides> {
  const [from, to] = ends;
  const { zone } = conversionOf(from.options, { zone: to.options.zone });
  const openers: OpenSource[] = [];
  const sources: Source[] = [];
  for (const end of ends) {
    const open = sourceAt(withTable(end, sources[0]?.name), end.options, { model: end.model });
    openers.push(open);
    sources.push(await open(context));
    opened.push(sources.at(-1)!);
  }
  const rereadable = sources.every((source) => source.rereadable);
  const canGuess = sources.every(isUntyped) && ends.every(({ options }) => options.guess !== false);
  const isRespelled = SPELLING_OPTIONS.some((name) => name in to.options);
  const guesses = canGuess && (guess || !rereadable || isRespelled);

  async function sideAt(at: 0 | 1): Promise<Side> {
    const source = guesses ? await withGuessedTypes(sources[at]!, openers[at], context) : sources[at]!;
    return { source, conversion: { zone, invalidDates: ends[at].options.invalidDates } };
  }

  return { sides: [await sideAt(0), await sideAt(1)], rereadable, mayNeedTypes: canGuess && !guesses };
}

function isUntyped(source: Source): boolean {
  return source.columns.length > 0 && sideColumn(source, 0).firmness === FIRMNESS.untyped;
}

/** As in a copy, a target that names no table takes the source's name. */
function withTable({ endpoint, options, model }: End, name: string | undefined): Endpoint {
  if (endpoint.kind !== 'table' || name === undefined) return endpoint;
  if ((endpoint.table ?? model?.table ?? options.query) !== undefined) return endpoint;
  return { ...endpoint, table: { name }, label: `${endpoint.label}#${name}` };
}
