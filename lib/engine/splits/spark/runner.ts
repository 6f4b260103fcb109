import { serialize } from 'node:v8';
import type { Split } from '../../../core/contracts/split.js';
import { WindlassError } from '../../../core/errors.js';
import { optionName } from '../../../core/options/advice.js';
import type { Attempt } from '../../attempt/attempt.js';
import type { Transfer } from '../../spec.js';
import type { Part } from '../part.js';
import type { Runner } from '../runner.js';
import type { TaskSpec } from '../task.js';
import { Application } from './application.js';
import { HOME, type NumberedSplit, type TaskReport, type TaskRequest, VERSION } from './protocol.js';
import { isStored, type StagingAddress, stagingParentOf } from './staging-address.js';
import { Staging } from './staging.js';
import { submitCommand } from './submit-command.js';
import { taskVariables } from './variables.js';

/** The size of the cluster is not known when the source is divided, and each task starts a new Node process. */
const WANTED_SPLITS = 64;
const LEAST_SPLIT_BYTES = 16 * 1024 * 1024;
const MOST_SPLIT_BYTES = 256 * 1024 * 1024;

/** All splits and their reports are held in memory. */
const MAX_SPLITS = 100_000;

/** As a `*` has without Spark. */
const LEAST_DIGITS = 4;

/** Runs tasks as one Spark job, and gives the parts of the attempts that Spark has accepted. */
export class SparkRunner implements Runner {
  readonly skipsLoneSplit = false;
  readonly requiresSplits = true;
  readonly makesFiles: boolean;
  private readonly command: readonly string[];
  private readonly parent: StagingAddress;
  private readonly splitBytes: number | undefined;
  private readonly application = new Application();
  private staging: Staging | undefined;

  constructor(
    transfer: Transfer,
    private readonly attempt: Attempt,
  ) {
    const options = transfer.spec.splits!;
    this.command = submitCommand(options);
    this.parent = stagingParentOf(transfer);
    this.splitBytes = options.splitBytes;
    this.makesFiles = options.staging === undefined && isStored(transfer.target, transfer.scope);
  }

  async prepare(): Promise<void> {
    this.staging = await Staging.within(this.parent, this.attempt);
  }

  sizeOf(totalBytes: number): number {
    const share = Math.ceil(totalBytes / WANTED_SPLITS);
    return this.splitBytes ?? Math.min(Math.max(share, LEAST_SPLIT_BYTES), MOST_SPLIT_BYTES);
  }

  async *run(spec: TaskSpec, splits: AsyncIterable<Split>): AsyncGenerator<Part> {
    const staging = this.staging!;
    const order: TaskRequest = {
      version: VERSION,
      spec,
      staging: staging.address,
      makesFiles: this.makesFiles,
      workingFolder: process.cwd(),
      umask: process.umask(),
      variables: taskVariables(),
    };
    const request = {
      order: serialize(order).toString('base64'),
      splits: await numberedSplits(splits),
      node: process.execPath,
      home: HOME,
    };
    await staging.create();
    for (const report of await this.application.run(this.command, request, this.attempt.signal)) {
      const { name, outcome } = JSON.parse(report) as TaskReport;
      yield { outcome, chunks: staging.chunksOf(name) };
    }
  }

  async beforeCommit(): Promise<void> {}

  async close(): Promise<void> {
    await this.application.close();
    await this.staging?.remove();
  }
}

async function numberedSplits(splits: AsyncIterable<Split>): Promise<string[]> {
  const all: Split[] = [];
  for await (const split of splits) {
    if (all.push(split) > MAX_SPLITS)
      throw new WindlassError(
        'USAGE',
        `Spark takes at most ${MAX_SPLITS} splits; raise ${optionName('splitBytes')}`,
      );
  }
  const digits = Math.max(LEAST_DIGITS, String(all.length - 1).length);
  return all.map((split, at) =>
    JSON.stringify({ number: String(at).padStart(digits, '0'), split } satisfies NumberedSplit),
  );
}
