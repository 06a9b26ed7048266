import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from './files.ts';
import { isRunning, listProcesses, type ProcessId, pidsWith } from './processes.ts';

/** Every descendant of an engine inherits this, which finds even one that left its group and its parent. */
export const SESSION_VARIABLE = 'FARHAND_SESSION_ID';

/** Long enough for an agent to save its conversation. */
const GRACE_MS = 2000;
const KILL_ROUNDS = 20;
const POLL_MS = 25;

export function signalProcess(target: ProcessId, signal: NodeJS.Signals): void {
  if (!isRunning(target)) return;
  try {
    process.kill(target.pid, signal);
  } catch (error) {
    // It has just ended, or it runs as another user, such as under sudo.
    if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
  }
}

function findTree(roots: ProcessId[], sessionId: string): ProcessId[] {
  const rows = listProcesses().filter(({ pid }) => pid !== process.pid);
  const marked = pidsWith(`${SESSION_VARIABLE}=${sessionId}`, rows);
  const pids = new Set([...roots.filter(isRunning).map(({ pid }) => pid), ...marked]);
  for (const pid of pids) for (const row of rows) if (row.parent === pid) pids.add(row.pid);
  return rows.filter(({ pid }) => pids.has(pid));
}

/** Asks an engine and all that it started to end, then kills whatever remains. False if there was nothing. */
export async function endTree(engine: ProcessId | undefined, sessionId: string): Promise<boolean> {
  let tree = findTree(engine ? [engine] : [], sessionId);
  if (tree.length === 0) return false;
  for (const signal of ['SIGHUP', 'SIGTERM', 'SIGCONT'] as const) {
    for (const target of tree) signalProcess(target, signal);
  }
  const deadline = performance.now() + GRACE_MS;
  while (tree.some(isRunning) && performance.now() < deadline) await sleep(POLL_MS);

  for (let round = 0; round < KILL_ROUNDS; round++) {
    tree = findTree(tree, sessionId);
    if (tree.length === 0) break;
    for (const target of tree) signalProcess(target, 'SIGKILL');
    await sleep(POLL_MS);
  }
  return true;
}
