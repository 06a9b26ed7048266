import { lstat, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { listFolder } from '../os/files.ts';
import { statePath } from '../state/layout.ts';

export const KEEP_MS = 30 * 24 * 60 * 60 * 1000;
/** For one folder's checkpoints. What a restore replaced is not counted, and goes only by its age. */
const MAX_BYTES = 2 ** 30;

/** Longer than it takes to write one checkpoint. */
const WRITE_MS = 60_000;

interface Stored {
  path: string;
  size: number;
  writtenAt: number;
}

/** The entries of a folder. One that goes meanwhile is left out. */
async function storedIn(folder: string): Promise<Stored[]> {
  const paths = (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
  const found = await Promise.allSettled(paths.map((path) => lstat(path)));
  return found.flatMap((stats, at) =>
    stats.status === 'fulfilled'
      ? { path: paths[at] ?? '', size: stats.value.size, writtenAt: stats.value.mtimeMs }
      : [],
  );
}

/**
 * Each checkpoint writes again all the objects that it needs from the store, and git then renews their times. So what is
 * older than a checkpoint is not a part of it, and no search for unreachable objects is needed.
 */
async function pruneStore(store: string, oldest: number, maxBytes: number): Promise<void> {
  const objects = listFolder(join(store, 'objects')).filter((name) => name !== 'info');
  const folders = ['checkpoints', 'turns', 'merges', ...objects.map((name) => join('objects', name))];
  const files: Stored[] = [];
  for (const folder of folders) files.push(...(await storedIn(join(store, folder))));
  const restores = await storedIn(join(store, 'restores'));
  const all = [...files, ...restores, ...(await storedIn(store))];
  if (all.every(({ writtenAt }) => writtenAt < oldest)) return rm(store, { recursive: true, force: true });

  let room = maxBytes;
  const firstTooMany = files
    .sort((a, b) => b.writtenAt - a.writtenAt)
    .find(({ size }) => {
      room -= size;
      return room < 0;
    });
  const cut = Math.max(oldest, firstTooMany?.writtenAt ?? 0);
  // A checkpoint's own file is written after its objects, and must not outlast them.
  const isOld = ({ path, writtenAt }: Stored): boolean => writtenAt <= (path.endsWith('.json') ? cut + WRITE_MS : cut);
  const old = [...files.filter(isOld), ...restores.filter(({ writtenAt }) => writtenAt < oldest)];
  for (const { path } of old) await rm(path, { recursive: true, force: true });
}

/** Bounds the age and the size of every folder's checkpoints. */
export async function pruneCheckpoints(home: string, now: number, maxBytes: number = MAX_BYTES): Promise<void> {
  const stores = statePath(home, 'checkpoints');
  for (const name of listFolder(stores)) await pruneStore(join(stores, name), now - KEEP_MS, maxBytes);
}
