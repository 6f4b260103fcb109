import { Presets, SingleBar } from 'cli-progress';
import type { TableTurn } from '../jobs/patterns/copy-result.js';
import { formatCount } from './counts.js';
import { shown } from './table-text.js';

const STEPS = 1000;

/** Rows, rate and, where the source knows its size, a bar and the time left. */
export class ProgressBar {
  private bar: SingleBar | undefined;
  private started = 0;
  private number = 0;

  /** Of tables that are copied at once, the one that started last is shown. */
  update(rows: number, share: number | undefined, turn?: TableTurn): void {
    if (turn && turn.number < this.number) return;
    if (turn && turn.number > this.number) {
      this.stop();
      this.number = turn.number;
    }
    const seconds = this.bar ? (performance.now() - this.started) / 1000 : 0;
    const title = turn ? `${turn.number}/${turn.count} ${shown(turn.table)}  ` : '';
    const status = { title, rows: formatCount(rows), rate: formatCount(seconds > 0 ? rows / seconds : 0) };
    const done = Math.floor((share ?? 0) * STEPS);
    if (this.bar) {
      this.bar.update(done, status);
      return;
    }
    const counts = '{rows} rows, {rate} rows/s';
    const format = share === undefined ? counts : `{bar} {percentage}%  ${counts}, {eta_formatted} left`;
    this.started = performance.now();
    this.bar = new SingleBar(
      { format: `{title}${format}`, barsize: 24, etaBuffer: 500, clearOnComplete: true, linewrap: true },
      Presets.shades_classic,
    );
    this.bar.start(STEPS, done, status);
  }

  stop(): void {
    this.bar?.stop();
    this.bar = undefined;
  }
}
