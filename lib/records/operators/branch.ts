import { messageOf, quoted, WindlassError } from '../../core/errors.js';
import type { Row } from '../../core/types.js';
import { calling, operatorError, requireFunction, type UserFunction } from './call.js';
import { type Operator, operatorOf } from './operator.js';
import type { Output, Sink } from './stage.js';

/** Sends each record to the output that a function names, or on down the stream if it names none. */
export function branch<Record = Row, Name extends string = string, Values extends unknown[] = unknown[]>(
  outputs: { readonly [Own in Name]: Output },
  choose: UserFunction<[record: Record], Values, NoInfer<Name> | null | undefined>,
  ...values: Values
): Operator<Record, Record> {
  if (typeof outputs !== 'object' || outputs === null)
    throw new WindlassError('USAGE', 'branch needs its outputs, by name, and then a function');
  requireFunction('branch', choose);
  const named = Object.entries<Output>(outputs);
  return operatorOf({
    name: 'branch',
    outputs: named.map(([, output]) => output),
    async open(model, context) {
      const sinks = new Map<unknown, Sink>();
      for (const [name, output] of named) sinks.set(name, await context.output(output, model));
      const step = calling(
        'branch',
        (record: Row) => choose(record as Record, ...values),
        (name, record) => {
          if (name === undefined || name === null) return record;
          const sink = sinks.get(name);
          if (sink) return sink(record);
          throw operatorError(
            'branch',
            record,
            `${quoted(messageOf(name))} is none of its outputs (${Object.keys(outputs).join(', ')})`,
          );
        },
      );
      return { model, step };
    },
  });
}

/** Discards every record. */
export function stop<Record = Row>(): Operator<Record, never> {
  return operatorOf({ name: 'stop', open: (model) => ({ model, step: () => undefined }) });
}
