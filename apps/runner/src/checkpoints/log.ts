import { appendFileSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '@farhand/protocol';
import { GitRefusal } from '../git/git.ts';
import { foldersAbove, pathOf, type RawName } from '../git/names.ts';
import { diffTrees } from '../git/tree-diff.ts';
import { ifPresent, replaceFile } from '../os/files.ts';
import { capture } from './capture.ts';
import type { Checkpoint, CheckpointStore } from './store.ts';

/** Past this many lines the older half goes. A turn is looked up as soon as the server can be told of it. */
const MAX_ENTRIES = 4000;

/** The folder was as checkpoint `id` has it from `since` until `at`, when it was taken. */
export interface LogEntry {
  id: string;
  since: number;
  at: number;
}

const fileOf = (store: CheckpointStore): string => join(store.path, 'log.jsonl');

/** Oldest first. A line that a crash cut short is passed over. */
export function readLog(store: CheckpointStore): LogEntry[] {
  const lines = ifPresent(() => readFileSync(fileOf(store), 'utf8').split('\n')) ?? [];
  return lines.flatMap((line) => (line && (parseJson(line) as LogEntry | undefined)) || []);
}

/** For a file that is gone, the nearest folder above it tells. */
function changedAt(folder: string, name: RawName): number {
  for (const path of [name, ...foldersAbove(name).reverse(), '.']) {
    const stats = ifPresent(() => lstatSync(pathOf(folder, path)));
    if (stats) return Math.floor(stats.ctimeMs);
  }
  return Date.now();
}

/** When the folder last changed, by the files' own times. Undefined if the two cannot be compared. */
async function lastChange({ git }: CheckpointStore, before: Checkpoint, now: Checkpoint): Promise<number | undefined> {
  try {
    const differences = before.tree === now.tree ? [] : await diffTrees(git, before.tree, now.tree);
    return differences.reduce((latest, { name }) => Math.max(latest, changedAt(git.folder, name)), 0);
  } catch (error) {
    if (error instanceof GitRefusal) return undefined;
    throw error;
  }
}

/** Takes a checkpoint and notes when it held. Only one may run at a time for a store. */
export async function takeCheckpoint(store: CheckpointStore): Promise<LogEntry> {
  const at = Date.now();
  const log = readLog(store);
  const last = log.at(-1);
  const [checkpoint, before] = await Promise.all([capture(store), last && store.find(last.id)]);
  const changed = before && (await lastChange(store, before, checkpoint));
  // A change came after the last checkpoint, whatever the file's time says.
  const since = last && changed !== undefined ? (changed === 0 ? last.since : Math.max(changed, last.at)) : at;
  const entry = { id: store.save(checkpoint), since, at };
  const lines = (entries: LogEntry[]): string => entries.map((each) => `\n${JSON.stringify(each)}`).join('');
  if (log.length < MAX_ENTRIES) appendFileSync(fileOf(store), lines([entry]), { mode: 0o600 });
  else replaceFile(fileOf(store), lines([...log.slice(MAX_ENTRIES / 2), entry]));
  return entry;
}
