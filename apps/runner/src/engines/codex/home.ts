import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '../../os/child.ts';
import { listFolder } from '../../os/files.ts';
import { isOpen, openFiles } from '../../os/open-files.ts';

const DAY_MS = 24 * 60 * 60 * 1000;
const ID_LENGTH = 36;
const ROLLOUT_ID = /^rollout-.*-([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl$/;
const TIMED_ID = /^([0-9a-f]{8})-([0-9a-f]{4})-7/;

export function codexHomeOf(cwd: string, env: Environment): string {
  return resolve(cwd, env.CODEX_HOME || join(env.HOME ?? homedir(), '.codex'));
}

/** Rollouts are filed by local date. A version 7 id holds its own time, so only three days need searching. */
function foldersFor(home: string, id: string): string[] {
  const root = join(home, 'sessions');
  const [, high, low] = TIMED_ID.exec(id) ?? [];
  const inside = (folder: string): string[] => listFolder(folder).map((name) => join(folder, name));
  if (!high) return inside(root).flatMap(inside).flatMap(inside);
  const dates = [0, -1, 1].map((days) => new Date(Number.parseInt(high + low, 16) + days * DAY_MS));
  return dates.map((date) => join(root, ...date.toISOString().replace(/T.*/, '').split('-')));
}

/** The rollout whose id is `start`, or begins so. There is none before a conversation's first prompt. */
export function findRollout(home: string, start: string): { id: string; file: string } | undefined {
  for (const folder of foldersFor(home, start)) {
    for (const name of listFolder(folder)) {
      const id = ROLLOUT_ID.exec(name)?.[1];
      if (id?.startsWith(start)) return { id, file: join(folder, name) };
    }
  }
  return undefined;
}

/** The whole of an id that Codex showed cut short. A conversation has a lock from its start. */
export function completeId(home: string, start: string): string | undefined {
  const lock = listFolder(join(home, 'thread-writer-locks')).find((name) => name.startsWith(start));
  return lock?.slice(0, ID_LENGTH) ?? findRollout(home, start)?.id;
}

/** Checks whether a process has a conversation open: null if unknown. A killed one leaves its lock file behind. */
export function runningChecker(home: string): (id: string) => boolean | null {
  const locks = join(home, 'thread-writer-locks');
  // Older versions take no locks.
  if (!existsSync(locks)) return () => null;
  const open = openFiles();
  const folder = realpathSync(locks);
  return (id) => {
    const lock = join(folder, `${id}.lock`);
    return existsSync(lock) && (open?.has(lock) ?? null);
  };
}

/** The same for one conversation that is about to be resumed, which is worth a slower look. */
export function mayBeOpen(home: string, id: string): boolean {
  const locks = join(home, 'thread-writer-locks');
  const lock = join(locks, `${id}.lock`);
  return !existsSync(locks) || (existsSync(lock) && isOpen(realpathSync(lock)));
}
