import type { Context } from '../../core/contracts/context.js';
import type { Batch } from '../../core/batch.js';
import type { Origin } from '../../core/fault.js';
import { type CsvDialect, isPlain } from './dialect.js';
import { Scanner } from './scanner.js';

export async function* parseCsv(
  text: AsyncIterable<Buffer>,
  dialect: CsvDialect,
  origin: Origin,
  context: Pick<Context, 'count' | 'signal'>,
): AsyncGenerator<Batch> {
  if (!isPlain(dialect)) {
    const { parseGeneral } = await import('./general-parser.js');
    yield* parseGeneral(text, dialect, origin, context.signal);
    return;
  }
  const scanner = new Scanner(dialect, origin, () =>
    context.count(`${origin.name}: text after a closing quote was added to its cell`),
  );
  for await (const chunk of text) yield* scanner.push(chunk);
  yield* scanner.end();
}
