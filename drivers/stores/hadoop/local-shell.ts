import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { messageOf, WindlassError } from '../../../lib/core/errors.js';
import { type ShellExit, GRACE_MS, type Shell } from './shell.js';

export async function localShell(): Promise<Shell> {
  // In a process group of its own, it can be stopped with its JVM, and Ctrl-C does not cut a commit in half.
  const child = spawn('/bin/sh', ['-s'], { detached: true });
  await once(child, 'spawn').catch((cause: unknown) => {
    throw new WindlassError('IO', `cannot start a shell for Hadoop: ${messageOf(cause)}`, { cause });
  });
  const { stdin, stdout, stderr } = child;
  stdin.on('error', () => {});
  let isOver = false;
  const ended = new Promise<ShellExit>((resolve) => {
    child.once('close', (status, signal) => {
      isOver = true;
      resolve(status === null ? { signal: signal! } : { status });
    });
  });

  function kill(signal: NodeJS.Signals): void {
    try {
      if (!isOver) process.kill(-child.pid!, signal);
    } catch {
      // It has just ended by itself.
    }
  }

  function stop(): void {
    kill('SIGTERM');
    stdin.destroy();
    stdout.destroy();
    setTimeout(() => {
      kill('SIGKILL');
      stderr.destroy();
    }, GRACE_MS).unref();
  }

  return { stdin, stdout, stderr, ended, stop };
}
