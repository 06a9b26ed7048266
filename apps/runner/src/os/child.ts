import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { signalGroup } from './signals.ts';

export type Environment = Record<string, string>;

export interface Child {
  process: ChildProcessWithoutNullStreams;
  /** Its exit code, once its output has ended. Null if a signal ended it. Rejects if it could not start. */
  exited: Promise<number | null>;
  /** Ends it and its process group. */
  kill(): void;
}

/** How long to wait for output after the exit. A process that it left running may keep the pipes open for ever. */
const DRAIN_MS = 1000;

/** A program that the daemon runs without a terminal, in a group of its own, and for no longer than `limitMs`. */
export function startChild(
  file: string,
  args: string[],
  options: { cwd: string; env: Environment; limitMs: number },
): Child {
  const child = spawn(file, args, { cwd: options.cwd, env: options.env, detached: true });
  const kill = (): void => signalGroup(child, 'SIGKILL');
  const limit = setTimeout(kill, options.limitMs);
  const exited = new Promise<number | null>((resolve, reject) => {
    child.on('error', reject).on('close', resolve);
    child.on('exit', (code) => setTimeout(resolve, DRAIN_MS, code).unref());
    // It may exit before it has read its input. The exit code says whether that was a failure.
    child.stdin.on('error', () => child.stdin.destroy());
  });
  return { process: child, kill, exited: exited.finally(() => clearTimeout(limit)) };
}
