import { open, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { isObject, type Json, parseEntry } from './json.ts';
import { type LineBatch, readBytes, readLines, START, splitLines } from './lines.ts';

const HEAD_STEP_BYTES = 64 * 1024;
/** No line that starts past this is looked at. */
const HEAD_BYTES = 2 * 1024 * 1024;
const TAIL_BYTES = 256 * 1024;

/** Engines create their files late and delete them when they like, so an absent one is an answer and not a fault. */
export function ifPresent<Result>(operation: Promise<Result>): Promise<Result | undefined> {
  return operation.catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return undefined;
    throw error;
  });
}

/** The paths in a folder whose last part matches, sorted. */
export async function filesIn(folder: string, name: RegExp, { recursive = false } = {}): Promise<string[]> {
  const paths = (await ifPresent(readdir(folder, { recursive }))) ?? [];
  return paths
    .filter((path) => name.test(basename(path)))
    .sort()
    .map((path) => join(folder, path));
}

/** The first thing that `pick` finds among the entries at the top of a file. */
export async function readHead<Found>(
  path: string,
  pick: (entry: Json) => Found | undefined,
): Promise<Found | undefined> {
  const file = await ifPresent(open(path));
  if (!file) return undefined;
  try {
    let batch: Pick<LineBatch, 'position' | 'more'> = { position: START, more: true };
    while (batch.more && batch.position.offset < HEAD_BYTES) {
      const { lines, ...rest } = await readLines(file, batch.position, { batchBytes: HEAD_STEP_BYTES, finished: true });
      for (const { text } of lines) {
        const entry = parseEntry(text);
        const found = entry && pick(entry);
        if (found !== undefined) return found;
      }
      batch = rest;
    }
    return undefined;
  } finally {
    await file.close();
  }
}

/** The whole entries near the end of a file, oldest first, and when it was last written. */
export async function readTail(path: string): Promise<{ entries: Json[]; modifiedAt: string } | undefined> {
  const file = await ifPresent(open(path));
  if (!file) return undefined;
  try {
    const { size, mtime } = await file.stat();
    const lines = splitLines(await readBytes(file, Math.max(size - TAIL_BYTES, 0), Math.min(size, TAIL_BYTES)), 0);
    return { entries: lines.map(({ text }) => parseEntry(text)).filter(isObject), modifiedAt: mtime.toISOString() };
  } finally {
    await file.close();
  }
}
