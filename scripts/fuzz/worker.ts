import { parentPort, workerData } from 'node:worker_threads';
import { WindlassError } from '../../lib/core/errors.js';
import type { Case } from './parser.js';
import { PARSERS } from './parsers.js';

export type Verdict = 'accepted' | 'refused' | { readonly failure: string };

/** Errors thrown by the JavaScript engine are bugs, even when wrapped in a WindlassError. A wrapper may keep only the text. */
const MISTAKE =
  /Maximum call stack|Cannot read propert|is not a function|is not iterable|Invalid (?:string|array) length/;

async function verdictOn(name: string, made: Case): Promise<Verdict> {
  const parser = PARSERS[name]!;
  try {
    await parser.parse(made, workerData as string);
    return 'accepted';
  } catch (error) {
    if (!(error instanceof WindlassError) || error.code === 'INTERNAL' || MISTAKE.test(error.message)) {
      const { stack, cause } = error as Error;
      return { failure: (cause instanceof Error ? cause.stack : stack) ?? String(error) };
    }
    const lacksLine = parser.needsLine?.(error) && !(error.line! >= 1);
    return lacksLine ? { failure: `no line in: ${error.message}` } : 'refused';
  }
}

parentPort!.on('message', ([name, made]: [string, Case]) => {
  void verdictOn(name, made).then((verdict) => parentPort!.postMessage(verdict, []));
});
