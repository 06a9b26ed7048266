import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';

export type Environment = Record<string, string>;

export interface Child {
  process: ChildProcessWithoutNullStreams;
  /** Its exit code, once its output has ended. Null if a signal ended it. Rejects if it could not start. */
  exited: Promise<number | null>;
  /** Ends it and its process group. */
  kill(): void;
}

/** What a program left behind may hold its output open for ever. */
const DRAIN_MS = 1000;

/** A program that the daemon runs without a terminal, in a group of its own, and for no longer than `limitMs`. */
export function startChild(
  file: string,
  args: string[],
  options: { cwd: string; env: Environment; limitMs: number },
): Child {
  const child = spawn(file, args, { cwd: options.cwd, env: options.env, detached: true });
  const kill = (): void => {
    // Until it has been collected, its pid cannot be another's.
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
  };
  const limit = setTimeout(kill, options.limitMs);
  const exited = new Promise<number | null>((resolve, reject) => {
    child.on('error', reject).on('close', resolve);
    child.on('exit', (code) => setTimeout(resolve, DRAIN_MS, code).unref());
    // It may rightly exit before it has read its input, and its exit says the rest.
    child.stdin.on('error', () => child.stdin.destroy());
  });
  return { process: child, kill, exited: exited.finally(() => clearTimeout(limit)) };
}
