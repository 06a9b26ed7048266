import { lstatSync, readFileSync, readlinkSync, symlinkSync, unlinkSync } from 'node:fs';
import { Failure, parseJson } from '@farhand/protocol';
import { createFile, hasCode, ifPresent, isDiskFull } from '../os/files.ts';
import { identify, isRunning, type ProcessId } from '../os/processes.ts';
import { statePath } from './layout.ts';

export interface DaemonLock {
  /** Takes it again if its file has been damaged or removed. */
  renew(): void;
  release(): void;
}

/** On a full disk the lock is a symbolic link, whose short text needs no block of its own. */
function createLock(path: string): boolean {
  const text = JSON.stringify(identify(process.pid));
  try {
    return createFile(path, text);
  } catch (error) {
    if (!isDiskFull(error)) throw error;
  }
  try {
    symlinkSync(text, path);
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  }
}

function liveHolder(path: string): ProcessId | undefined {
  const text = ifPresent(() => (lstatSync(path).isSymbolicLink() ? readlinkSync(path) : readFileSync(path, 'utf8')));
  const holder = parseJson(text ?? '') as ProcessId | undefined;
  return holder?.start !== undefined && isRunning(holder) ? holder : undefined;
}

function removeLock(path: string): void {
  ifPresent(() => unlinkSync(path));
}

/** Only the holder of a second lock may clear a stale one, or two starters could each clear the other's. */
function acquire(path: string): ProcessId | undefined {
  while (!createLock(path)) {
    const holder = liveHolder(path) ?? acquire(`${path}.clearing`);
    if (holder) return holder;
    if (!liveHolder(path)) removeLock(path);
    removeLock(`${path}.clearing`);
  }
  return undefined;
}

/** Holds `path` until this process dies, or calls what is returned. It fails with `refusal` if another has it. */
export function lockFile(path: string, refusal: (pid: number) => Failure): () => void {
  const holder = acquire(path);
  if (holder) throw refusal(holder.pid);
  return () => removeLock(path);
}

export function daemonPid(home: string): number | undefined {
  return liveHolder(statePath(home, 'daemon.json'))?.pid;
}

export function isDaemonRunning(home: string): boolean {
  return daemonPid(home) !== undefined;
}

/** Makes this process the one daemon of a home, until it releases the lock or dies. */
export function lockDaemon(home: string): DaemonLock {
  const path = statePath(home, 'daemon.json');
  const release = lockFile(path, (pid) => {
    return new Failure('conflict', `A runner is already running for ${home} (pid ${pid}). Use it, or stop it first.`);
  });
  return { renew: () => void (liveHolder(path) ?? acquire(path)), release };
}
