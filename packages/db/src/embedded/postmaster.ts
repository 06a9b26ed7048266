import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '@farhand/protocol';
import type { Cluster } from './cluster.ts';
import { isListening } from './ports.ts';

const POLL_INTERVAL_MS = 25;
/** Long enough for crash recovery, or a last checkpoint, on a slow disk. */
const SETTLE_DEADLINE_MS = 120_000;

export type Postmaster = { pid: number; port: number; ready: boolean };

function pidFile({ dataDir }: Cluster): string {
  return join(dataDir, 'postmaster.pid');
}

/** The process that `postmaster.pid` names, if it exists. */
function readPostmaster(cluster: Cluster): Postmaster | undefined {
  try {
    const lines = readFileSync(pidFile(cluster), 'utf8').split('\n');
    const pid = Number(lines[0]);
    if (!(pid > 0)) return undefined;
    process.kill(pid, 0);
    return { pid, port: Number(lines[3]), ready: lines[7]?.trim() === 'ready' };
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

async function waitWhile(cluster: Cluster, pending: () => boolean): Promise<void> {
  const deadline = Date.now() + SETTLE_DEADLINE_MS;
  while (pending()) {
    if (Date.now() > deadline) {
      throw new Failure('unavailable', `Postgres is stuck starting or stopping. See ${cluster.logFile}.`);
    }
    await sleep(POLL_INTERVAL_MS);
  }
}

/** The cluster's server, once any start or stop has finished. `launching` says whether one is still on its way. */
export async function settledPostmaster(
  cluster: Cluster,
  launching = (): boolean => false,
): Promise<Postmaster | undefined> {
  await waitWhile(cluster, () => {
    const found = readPostmaster(cluster);
    return found ? !found.ready : launching();
  });
  const postmaster = readPostmaster(cluster);
  if (!postmaster || (await isListening(postmaster.port))) return postmaster;

  // After a power cut the pid may be another program's, and Postgres would refuse to start over it.
  rmSync(pidFile(cluster), { force: true });
  return undefined;
}

export async function stopPostmaster(cluster: Cluster, pid: number): Promise<void> {
  const running = (): boolean => readPostmaster(cluster)?.pid === pid;
  if (running()) process.kill(pid, 'SIGINT');
  await waitWhile(cluster, running);
}
