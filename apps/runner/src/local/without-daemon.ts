import { setTimeout as sleep } from 'node:timers/promises';
import { Unanswered } from '@farhand/protocol';
import { readCustomEngines } from '../engines/custom/store.ts';
import { HostClient } from '../host/client.ts';
import type { SessionRecord } from '../host/contract.ts';
import { elapsed } from '../os/elapsed.ts';
import { endTree, signalProcess } from '../os/end-tree.ts';
import { isRunning } from '../os/processes.ts';
import { endDamaged } from '../sessions/end-damaged.ts';
import { History } from '../sessions/history.ts';
import { readRecords } from '../sessions/records.ts';
import { STOP_DEADLINE_MS } from '../sessions/session.ts';
import { isDaemonRunning } from '../state/daemon-lock.ts';
import { sessionFiles } from '../state/layout.ts';
import type { DamagedFile } from '../state/read-settings.ts';
import { readRepos } from '../workspaces/repos.ts';

const POLL_MS = 20;
const LOST_REMEDY = 'The runner ends its session as lost, and removes the file a week later. Resume that session.';

export interface RunnerStatus {
  daemonRunning: boolean;
  sessions: { id: string; engine: string; pid: number; cwd: string }[];
  /** `sessionId` is that of the one session which it cost. */
  damaged: (DamagedFile & { sessionId?: string })[];
}

function historyOf(home: string, record: SessionRecord): History {
  return new History(sessionFiles(home, record.id), record).catchUp();
}

export async function runnerStatus(home: string): Promise<RunnerStatus> {
  const all = readRecords(home).map((record) => ({ record, history: historyOf(home, record) }));
  const sessions = all.flatMap(({ record, history: { program: engine, exit } }) => {
    if (exit || !engine || !isRunning(engine)) return [];
    return { id: record.id, engine: record.engine, pid: engine.pid, cwd: record.cwd };
  });
  const ofSessions = all.flatMap(({ record, history: { damagedFile: path } }) =>
    path ? { path, remedy: LOST_REMEDY, sessionId: record.id } : [],
  );
  const damaged = [...readRepos(home).damaged, ...readCustomEngines(home).damaged, ...ofSessions];
  return { daemonRunning: isDaemonRunning(home), sessions, damaged };
}

async function stopSession(home: string, record: SessionRecord): Promise<boolean> {
  const history = historyOf(home, record);
  if (history.damagedFile) return endDamaged(record.id, sessionFiles(home, record.id), history);
  const isStarting = (): boolean => !history.catchUp().program && !history.exit;
  while (isStarting() && elapsed(Date.now(), record.createdAt) < STOP_DEADLINE_MS) await sleep(POLL_MS);
  const { host, program: engine, exit } = history;
  if (exit || !host || !engine || !(isRunning(host) || isRunning(engine))) return false;

  const client = new HostClient(record.socket);
  try {
    await client.request('stop', { reason: 'stopped' }, STOP_DEADLINE_MS);
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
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
