import { readFileSync, rmSync } from 'node:fs';
import { Failure, parseJson } from '@farhand/protocol';
import { identify, isRunning, type ProcessId } from '../processes/table.ts';
import { createFile, ifPresent } from './files.ts';
import { statePath } from './layout.ts';

function liveHolder(path: string): ProcessId | undefined {
  const holder = parseJson(ifPresent(() => readFileSync(path, 'utf8')) ?? '') as ProcessId | undefined;
  return holder?.start !== undefined && isRunning(holder) ? holder : undefined;
}

/** Only the holder of a second lock may clear a stale one, or two starters could each clear the other's. */
function acquire(path: string): ProcessId | undefined {
  while (!createFile(path, JSON.stringify(identify(process.pid)))) {
    const holder = liveHolder(path) ?? acquire(`${path}.clearing`);
    if (holder) return holder;
    if (!liveHolder(path)) rmSync(path, { force: true });
    rmSync(`${path}.clearing`, { force: true });
  }
  return undefined;
}

export function daemonPid(home: string): number | undefined {
  return liveHolder(statePath(home, 'daemon.json'))?.pid;
}

export function isDaemonRunning(home: string): boolean {
  return daemonPid(home) !== undefined;
}

/** Makes this process the one daemon of a home, until it calls the result or dies. */
export function lockDaemon(home: string): () => void {
  const path = statePath(home, 'daemon.json');
  const holder = acquire(path);
  if (!holder) return () => rmSync(path, { force: true });
  throw new Failure(
    'conflict',
    `A runner is already running for ${home} (pid ${holder.pid}). Use it, or stop it first.`,
  );
}
