import { located, type Origin, type Position } from './fault.js';

const LINES_PER_ORIGIN = 2 ** 34;

/**
 * The origin of batches that mix rows from several origins. Each line number also encodes the index of the row's own
 * origin.
 */
export class MixedOrigin implements Origin {
  readonly name = 'the rows';
  readonly unit = 'row';
  private readonly origins: Origin[] = [];
  private readonly firstLines = new Map<Origin, number>();

  lineOf(origin: Origin, line: number): number {
    if (origin.locate) {
      const own = located(origin, line);
      return this.lineOf(own.origin, own.line);
    }
    let first = this.firstLines.get(origin);
    if (first === undefined)
      this.firstLines.set(origin, (first = (this.origins.push(origin) - 1) * LINES_PER_ORIGIN));
    return first + line;
  }

  locate(line: number): Position {
    return { origin: this.origins[Math.floor(line / LINES_PER_ORIGIN)]!, line: line % LINES_PER_ORIGIN };
  }
}
