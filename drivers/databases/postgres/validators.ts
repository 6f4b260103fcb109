import type { Validator } from '../../shared/validators.js';

// Types outside the model are parsed by the server, which rounds silently.

/** A time of day that ends with no offset or zone after it. */
const BARE_TIME = /(?<![\d:+-])\d\d?:\d\d(?::\d\d(?:\.\d*)?)?\s*(?:[ap]m\s*)?(?:$|[",}])/i;

export function placesAtMost(places: number): Validator {
  const tooFine = new RegExp(String.raw`\.\d{${Math.max(places, 0)}}0*[1-9]`);
  return (text) =>
    tooFine.test(text) ? `has more than the column's ${places} digits after a point` : undefined;
}

export function timeWithOffset(places: number): Validator {
  const tooFine = placesAtMost(places);
  return (text) =>
    BARE_TIME.test(text) ? "has no offset, so it would get that of the server's time zone" : tooFine(text);
}
