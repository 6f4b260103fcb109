import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { Split } from '../../../core/contracts/split.js';
import type { Brief } from '../brief.js';
import type { Outcome } from '../part.js';
import { runTask } from '../task.js';

export interface FileTask {
  readonly brief: Brief;
  readonly split: Split;
  readonly path: string;
}

/** The file is not synced: a resume trusts its checksum instead. */
export function runFileTask({ brief, split, path }: FileTask, signal: AbortSignal): Promise<Outcome> {
  return runTask(brief, split, (part) => pipeline(part, createWriteStream(path, { mode: 0o600 })), signal);
}
