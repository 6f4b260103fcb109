import { located, type Origin, type Position } from '../core/fault.js';
import type { SourceTexts } from './source-texts.js';

// A record carries its position in private fields, which no copy, comparison or printout of it sees.

/** Makes the constructor of a subclass put its fields on the given object. */
const Adopting = function (record: object): object {
  return record;
} as unknown as new (record: object) => object;

class Stamped extends Adopting {
  #origin: Origin;
  #line: number;

  constructor(record: object, origin: Origin, line: number) {
    super(record);
    this.#origin = origin;
    this.#line = line;
  }

  static stamp(record: object, origin: Origin, line: number): object {
    if (!(#origin in record)) return new Stamped(record, origin, line);
    record.#origin = origin;
    record.#line = line;
    return record;
  }

  static positionOf(record: unknown): Position | undefined {
    return typeof record === 'object' && record !== null && #origin in record
      ? located(record.#origin, record.#line)
      : undefined;
  }
}

/** Only a record from a batch whose text was respelled has these fields. */
class Respelled extends Adopting {
  #texts: SourceTexts;
  #row: number;

  constructor(record: object, texts: SourceTexts, row: number) {
    super(record);
    this.#texts = texts;
    this.#row = row;
  }

  static pass(from: object, to: object): object {
    return #texts in from && !(#texts in to) ? new Respelled(to, from.#texts, from.#row) : to;
  }

  static textOf(record: object, name: string, now: string | null): string | null {
    return #texts in record ? record.#texts.textOf(record.#row, name, now) : now;
  }
}

/** Lets a new record find the text of its row. */
export function withSourceTexts<Record extends object>(
  record: Record,
  texts: SourceTexts,
  row: number,
): Record {
  return new Respelled(record, texts, row) as object as Record;
}

/** The text that a record's source had for a property, if its value is still the one with the canonical text `now`. */
export function sourceTextOf(record: object, name: string, now: string | null): string | null {
  return Respelled.textOf(record, name, now);
}

export function withPosition<Record extends object>(record: Record, origin: Origin, line: number): Record {
  return Stamped.stamp(record, origin, line) as Record;
}

export function positionOf(record: unknown): Position | undefined {
  return Stamped.positionOf(record);
}

/** Gives a record the position and source text of the one that it was made from. What is no object is left for a later check. */
export function withPositionOf<Made>(made: Made, from: unknown): Made {
  const position = positionOf(from);
  if (position && typeof made === 'object' && made !== null)
    Respelled.pass(from as object, withPosition(made, position.origin, position.line));
  return made;
}

/** Makes ordinary objects. */
const Plain = Object.assign(function () {}, { prototype: Object.prototype }) as unknown as new () => object;

/** A shallow copy, to be given a position. V8 adds fields twenty times slower to a copy made by spreading. */
export function copied<Record extends object>(record: Record, changes?: Partial<Record>): Record {
  // Assigning to __proto__ would set the prototype.
  return Object.hasOwn(record, '__proto__') || (changes && Object.hasOwn(changes, '__proto__'))
    ? { ...record, ...changes }
    : Object.assign(new Plain(), record, changes);
}
