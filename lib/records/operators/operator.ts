import { Duplex } from 'node:stream';
import { asStream } from 'stream-chain/asStream.js';
import { flushable } from 'stream-chain/defs.js';
import { WindlassError } from '../../core/errors.js';
import type { Row } from '../../core/types.js';
import { TO_TRANSFORM } from '../../engine/load-transform.js';
import { PipedStage } from './piped-stage.js';
import type { Operator, Stage } from './stage.js';
import { registerStage } from './stages.js';
import { toTransform } from './transform.js';

export type { Operator };

/** A stream that runs the stage when it is piped. A transfer takes just the stage, and leaves the stream unused. */
export function operatorOf<In = Row, Out = In>(stage: Stage): Operator<In, Out> {
  const stream: Duplex = asStream(
    flushable(
      (record: unknown): unknown => piped.step(record),
      (): unknown => piped.flush(),
    ),
  );
  const destroy = stream._destroy.bind(stream);
  const piped = new PipedStage(stage, stream);
  registerStage(stream, stage);
  return Object.assign(stream, {
    [TO_TRANSFORM]: toTransform,
    pipe<Next extends NodeJS.WritableStream>(next: Next, options?: { end?: boolean }): Next {
      piped.pipeTo(next);
      return Duplex.prototype.pipe.call(stream, next, options) as Next;
    },
    _destroy(error: Error | null, done: (error?: Error | null) => void): void {
      void piped.abort(error).then(() => destroy(error, done));
    },
    async describe() {
      const model = await piped.model();
      if (!model)
        throw new WindlassError('USAGE', `${stage.name} cannot tell its model, as its source has none`);
      return model;
    },
  });
}
