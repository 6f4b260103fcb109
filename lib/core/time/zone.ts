import { quoted, WindlassError } from '../errors.js';
import { readOffset } from './iso.js';
import { Moment } from './moment.js';

const DAY = 86_400;
const MAX_CACHED_DAYS = 100_000;

/** The range of the platform's calendar, in seconds. Later instants keep the offset that it ends with. */
const MAX_SECONDS = 8.6e12;

/** The offsets of a named time zone, from the platform's zone database. */
export class Zone {
  private readonly format: Intl.DateTimeFormat;
  private readonly midnights = new Map<number, number>();

  constructor(readonly name: string) {
    try {
      this.format = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' });
    } catch {
      throw new WindlassError('USAGE', `${quoted(name)} is not a time zone; use a name such as Asia/Tokyo`);
    }
  }

  /** Seconds east of UTC at an instant. */
  offsetAt(instant: number): number {
    const day = Math.floor(instant / DAY);
    const offset = this.offsetAtMidnight(day);
    return offset === this.offsetAtMidnight(day + 1) ? offset : this.lookUp(instant);
  }

  /** The instants that a wall clock shows as `seconds`: none in a gap, two where clocks went back. */
  instantsOf(seconds: number): number[] {
    const offsets = new Set([this.offsetAt(seconds - DAY), this.offsetAt(seconds + DAY)]);
    return [...offsets]
      .filter((offset) => this.offsetAt(seconds - offset) === offset)
      .map((offset) => seconds - offset);
  }

  private offsetAtMidnight(day: number): number {
    let offset = this.midnights.get(day);
    if (offset === undefined) {
      if (this.midnights.size === MAX_CACHED_DAYS) this.midnights.clear();
      this.midnights.set(day, (offset = this.lookUp(day * DAY)));
    }
    return offset;
  }

  private lookUp(instant: number): number {
    const text = Buffer.from(this.format.format(Math.min(instant, MAX_SECONDS) * 1000).split('GMT')[1]!);
    const moment = new Moment();
    readOffset(text, 0, text.length, moment);
    return moment.offset;
  }
}
