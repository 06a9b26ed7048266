import type { ChildProcess } from 'node:child_process';
import { hasCode } from './files.ts';

/** Signals a process, or with a negative number a group. One that has just ended is no failure. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    // EPERM is for another user's process, as under sudo, and on macOS for a group that holds only zombies.
    if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
  }
}

/** Signals a detached child and all in its group. */
export function signalGroup({ pid, exitCode, signalCode }: ChildProcess, signal: NodeJS.Signals): void {
  // Until Node has seen the exit, the pid cannot have been reused.
  if (pid && exitCode === null && signalCode === null) sendSignal(-pid, signal);
}

/** Whether any process, even a zombie or another user's, has this pid. A negative number asks about a group. */
export function pidExists(pid: number): boolean {
  // To `kill`, these two mean this process's group, and every process.
  if (pid === 0 || pid === -1) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}
