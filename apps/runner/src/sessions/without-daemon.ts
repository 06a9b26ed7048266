import { setTimeout as sleep } from 'node:timers/promises';
import { HostClient, HostUnreachable } from '../host/client.ts';
import type { SessionRecord } from '../host/contract.ts';
import { endTree, signalProcess } from '../processes/end-tree.ts';
import { isRunning } from '../processes/table.ts';
import { isDaemonRunning } from '../state/daemon-lock.ts';
import { sessionFiles } from '../state/layout.ts';
import { History } from './history.ts';
import { readRecords } from './records.ts';
import { STOP_DEADLINE_MS } from './session.ts';

const POLL_MS = 20;

export interface RunnerStatus {
  daemonRunning: boolean;
  sessions: { id: string; engine: string; pid: number; cwd: string }[];
}

function historyOf(home: string, { id }: SessionRecord): History {
  return new History(sessionFiles(home, id)).catchUp();
}

export async function runnerStatus(home: string): Promise<RunnerStatus> {
  const sessions = readRecords(home).flatMap((record) => {
    const { program: engine, exit } = historyOf(home, record);
    if (exit || !engine || !isRunning(engine)) return [];
    return { id: record.id, engine: record.engine, pid: engine.pid, cwd: record.cwd };
  });
  return { daemonRunning: isDaemonRunning(home), sessions };
}

async function stopSession(home: string, record: SessionRecord): Promise<boolean> {
  const history = historyOf(home, record);
  const isStarting = (): boolean => !history.catchUp().program && !history.exit;
  while (isStarting() && Date.now() - record.createdAt < STOP_DEADLINE_MS) await sleep(POLL_MS);
  const { host, program: engine, exit } = history;
  if (exit || !host || !engine || !(isRunning(host) || isRunning(engine))) return false;

  const client = new HostClient(record.socket);
  try {
    await client.request('stop', { reason: 'stopped' }, STOP_DEADLINE_MS);
  } catch (error) {
    if (!(error instanceof HostUnreachable)) throw error;
    await endTree(engine, record.id);
    signalProcess(host, 'SIGKILL');
  } finally {
    client.close();
  }
  return true;
}

/** Ends every session of this home, and returns how many there were. */
export async function stopSessions(home: string): Promise<number> {
  const stopped = await Promise.all(readRecords(home).map((record) => stopSession(home, record)));
  return stopped.filter(Boolean).length;
}
