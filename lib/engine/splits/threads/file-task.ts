import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { Split } from '../../../core/contracts/split.js';
import type { TaskResult } from '../part.js';
import { runTask, type TaskSpec } from '../task.js';

export interface FileTask {
  readonly spec: TaskSpec;
  readonly split: Split;
  readonly path: string;
}

/** The file is not synced: a resume trusts its checksum instead. */
export function runFileTask({ spec, split, path }: FileTask, signal: AbortSignal): Promise<TaskResult> {
  return runTask(spec, split, (part) => pipeline(part, createWriteStream(path, { mode: 0o600 })), signal);
}
