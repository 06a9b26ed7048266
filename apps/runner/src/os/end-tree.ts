import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning, type ProcessId, processes } from './processes.ts';
import { sendSignal } from './signals.ts';

/** Every descendant of an engine inherits this, which finds even one that left its group and its parent. */
export const SESSION_VARIABLE = 'FARHAND_SESSION_ID';

/** Long enough for an agent to save its conversation. */
const GRACE_MS = 2000;
const KILL_ROUNDS = 20;
const POLL_MS = 25;

export function signalProcess(target: ProcessId, signal: NodeJS.Signals): void {
  if (isRunning(target)) sendSignal(target.pid, signal);
}

async function findTree(roots: ProcessId[], sessionId: string): Promise<ProcessId[]> {
  const [all, marked] = await Promise.all([processes.list(), processes.pidsWith(`${SESSION_VARIABLE}=${sessionId}`)]);
  const rows = all.filter(({ pid }) => pid !== process.pid);
  const pids = new Set([...roots.filter(isRunning).map(({ pid }) => pid), ...marked]);
  pids.delete(process.pid);
  for (const pid of pids) for (const row of rows) if (row.parent === pid) pids.add(row.pid);
  return rows.filter(({ pid }) => pids.has(pid));
}

/** Asks an engine and all that it started to end, then kills whatever remains. False if there was nothing. */
export async function endTree(engine: ProcessId | undefined, sessionId: string): Promise<boolean> {
  let tree = await findTree(engine ? [engine] : [], sessionId);
  if (tree.length === 0) return false;
  for (const signal of ['SIGHUP', 'SIGTERM', 'SIGCONT'] as const) {
    for (const target of tree) signalProcess(target, signal);
  }
  const deadline = performance.now() + GRACE_MS;
  while (tree.some(isRunning) && performance.now() < deadline) await sleep(POLL_MS);

  for (let round = 0; round < KILL_ROUNDS; round++) {
    tree = await findTree(tree, sessionId);
    if (tree.length === 0) break;
    for (const target of tree) signalProcess(target, 'SIGKILL');
    await sleep(POLL_MS);
  }
  return true;
}
