import { CommitGroup } from '../../engine/commits/commit-group.js';
import { runLeading } from '../../engine/commits/run-alone.js';
import { Attempt } from '../../engine/attempt.js';
import { emptySource } from '../../endpoints/empty-source.js';
import { type Result, runTransfer, type Transfer } from '../../engine/transfer.js';
import type { Endpoint } from '../../endpoints/endpoint.js';
import { voidEndpoint } from '../../endpoints/void.js';
import { WindlassError } from '../../core/errors.js';
import { keepRejectsApart } from '../footprint.js';
import { RECORDS } from '../record-batcher.js';
import { RecordWriter } from '../record-writer.js';
import { Outputs } from './outputs.js';
import type { Lent } from './run.js';
import type { Stage } from './stage.js';
import { reachOf } from './stages.js';

const NOWHERE: Endpoint = { kind: 'custom', identity: '', ...voidEndpoint };

/**
 * Operators that are piped straight into each other. Their outputs commit with the writer that they end in, or, if they
 * end in another stream, before that one's end.
 */
export class PipedChain {
  readonly lent: Lent;
  readonly takesRejected: boolean;
  private readonly attempt = new Attempt(undefined);
  /** Present if there are outputs and no writer to commit them. */
  private readonly commit: (() => Promise<Result>) | undefined;
  private committing: Promise<Result> | undefined;

  constructor(
    start: object | undefined,
    stages: readonly Stage[],
    end: object | undefined,
    onFailure: (error: unknown) => void,
  ) {
    const { attempt } = this;
    const writer = end instanceof RecordWriter ? end : undefined;
    const endpoint = writer?.endpoint ?? NOWHERE;
    const { inputs, outputs, rejects } = reachOf(stages, {}, endpoint);
    keepRejectsApart([start, end], [...inputs, ...outputs, ...rejects]);
    const group = CommitGroup.of([endpoint, ...outputs], attempt);
    const member = outputs.length > 0 ? group.join(endpoint.label || 'standard output', endpoint) : undefined;
    const run = async (transfer: Transfer): Promise<Result> => {
      const result = await (member ? runLeading(group, member, transfer) : runTransfer(transfer));
      return { ...result, warnings: [...attempt.warnings, ...result.warnings] };
    };
    writer?.runAs(member?.target ?? endpoint, run);
    this.commit =
      member && !writer
        ? () =>
            run({
              openSource: async () => emptySource(RECORDS),
              openTarget: voidEndpoint.target({}),
              conversion: {},
              guess: false,
            })
        : undefined;
    this.takesRejected = writer !== undefined;
    this.lent = {
      signal: attempt.signal,
      warn: (message) => attempt.warn(message),
      scope: {},
      outputs: new Outputs({}, member, attempt.signal),
      isDry: false,
    };
    attempt.whenFailed(onFailure);
  }

  /** Comes after the last operator's last record. */
  async end(): Promise<void> {
    this.lent.outputs.end();
    const result = await (this.committing ??= this.commit?.());
    if (result && result.outcome !== 'committed') throw result.error;
    if (this.takesRejected) return;
    for (const warning of result?.warnings ?? this.attempt.warnings)
      process.emitWarning(warning, 'WindlassWarning');
  }

  /** Resolves once the outputs that no writer answers for are rolled back. */
  async abort(error: unknown): Promise<void> {
    this.attempt.fail(error ?? new WindlassError('ABORTED', 'the operator was closed'));
    await (this.committing ??= this.commit?.());
  }
}
