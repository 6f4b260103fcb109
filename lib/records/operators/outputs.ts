import type { Writable } from 'node:stream';
import type { Member } from '../../engine/commits/member.js';
import type { Model } from '../../core/types.js';
import { writerAt } from '../record-ends.js';
import { type FoundOutput, isSameOutput, type TransferScope } from './stages.js';

/** The writers of one transfer's further outputs. Operators that name the same output share its writer. */
export class Outputs {
  /** The SQL that they would run, if they are only checked. */
  readonly statements: string[] = [];
  private readonly scope: TransferScope;
  private readonly member: Member | undefined;
  private readonly signal: AbortSignal;
  private readonly opened: { readonly output: FoundOutput; readonly writer: Writable }[] = [];

  /** They commit with `member`. Without one, they are only checked. */
  constructor(scope: TransferScope, member: Member | undefined, signal: AbortSignal) {
    this.scope = scope;
    this.member = member;
    this.signal = signal;
  }

  /** The first to ask gives the model. */
  async writerOf(output: FoundOutput, model: Model | undefined): Promise<Writable> {
    const known = this.opened.find((each) => isSameOutput(each.output, output));
    if (known) return known.writer;
    const { scope, member: parent, signal } = this;
    if (parent && this.opened.length === 0) this.reportFailureTo(parent);
    const made =
      output.endpoint.kind === 'file' ? output.stages.findLast(({ reshapes }) => reshapes)?.model : undefined;
    const writer = writerAt(
      output.endpoint,
      { ...output.options, model: output.options.model ?? made, signal },
      { live: false, model, scope, dryRun: !parent },
    );
    // Its failure reaches the others through the member.
    writer.on('error', () => {}).setMaxListeners(0);
    this.opened.push({ output, writer });
    if (parent) {
      const member = parent.addOutput(output.endpoint);
      writer.runAs(member.target, (transfer) => member.run(transfer));
      return writer;
    }
    const result = await writer.end().result;
    if (result.outcome !== 'committed') throw result.error;
    this.statements.push(...(result.statements ?? []));
    return writer;
  }

  fail(error: unknown): void {
    this.member?.fail(error);
  }

  /** Comes once every operator has been flushed. */
  end(): void {
    for (const { writer } of this.opened) writer.end();
  }

  /** It listens before any writer does, so that the group hears the cause before it hears of a cancelled output. */
  private reportFailureTo(parent: Member): void {
    const { signal } = this;
    if (signal.aborted) parent.fail(signal.reason);
    else signal.addEventListener('abort', () => parent.fail(signal.reason));
  }
}
