import * as v from 'valibot';

// What options are made of.

export function option<Schema extends v.GenericSchema>(
  schema: Schema,
  help: string,
): v.OptionalSchema<Schema, undefined> {
  return v.optional(v.pipe(schema, v.description(help)) as unknown as Schema);
}

export function choice<const Choices extends readonly string[]>(
  ...choices: Choices
): v.PicklistSchema<Choices, string> {
  return v.picklist(choices, `must be ${choices.join(', ').replace(/, (?!.*, )/, ' or ')}`);
}

export function wholeNumber(least: number): v.GenericSchema<number> {
  const message = `must be a whole number, at least ${least}`;
  return v.pipe(v.number(message), v.safeInteger(message), v.minValue(least, message));
}

export function seconds(): v.GenericSchema<number> {
  const message = 'must be a number of seconds, at most a day';
  return v.pipe(v.number(message), v.minValue(0, message), v.maxValue(86_400, message));
}

export const flag = v.boolean('must be true or false');
export const anyText = v.string('must be text');
export const text = v.pipe(anyText, v.nonEmpty('must not be empty'));
export const names: v.GenericSchema<readonly string[]> = v.pipe(
  v.array(text, 'must be a list of names'),
  v.nonEmpty('must name a column'),
);

/** A list, of which a single item may be given without the brackets. */
export const oneOrMore: v.GenericSchema<string | readonly string[]> = v.union(
  [text, v.pipe(v.array(text), v.nonEmpty('must not be empty'))],
  'must be a text, or a list of texts',
);

export const timeout = option(seconds(), 'seconds to wait for an unresponsive server; 0 for no limit (60)');
