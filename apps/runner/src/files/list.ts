import { lstat, opendir } from 'node:fs/promises';
import { Failure, type FolderEntry, type FolderPage, type FolderQuery } from '@farhand/protocol';
import { bytesOf, type RawName, readable } from '../git/names.ts';
import { unlessUnreadable } from '../os/walk-folder.ts';
import { openResolved } from './open.ts';
import { resolvePath } from './resolve.ts';
import type { WorkspaceRoot } from './workspace-root.ts';

const BY_NAME = new Intl.Collator('en', { numeric: true });

type Entry = { raw: RawName; name: string; kind: FolderEntry['kind'] };

const groupOf = ({ kind }: Entry): number => (kind === 'folder' ? 0 : 1);
const compare = (a: Entry, b: Entry): number =>
  groupOf(a) - groupOf(b) || BY_NAME.compare(a.name, b.name) || Number(a.raw > b.raw) - Number(a.raw < b.raw);

/** A position and not an offset, so that a new file shifts no page. */
const positionOf = (entry: Entry): string => groupOf(entry) + bytesOf(entry.raw).toString('hex');

function entryAt(position: string): Entry {
  const raw = Buffer.from(position.slice(1), 'hex').toString('latin1');
  return { raw, name: readable(raw), kind: position.startsWith('0') ? 'folder' : 'file' };
}

/** The first `count` in order after `after`. However large the folder is, it holds only twice as many. */
async function firstEntries(folder: RawName, after: Entry | undefined, count: number): Promise<Entry[]> {
  let kept: Entry[] = [];
  let last: Entry | undefined;
  for await (const found of await opendir(bytesOf(folder), { encoding: 'latin1', bufferSize: 512 })) {
    const kind = found.isDirectory() ? 'folder' : found.isSymbolicLink() ? 'link' : 'file';
    const entry: Entry = { raw: found.name, name: readable(found.name), kind };
    if ((after && compare(entry, after) <= 0) || (last && compare(entry, last) > 0)) continue;
    if (kept.push(entry) < 2 * count) continue;
    kept = kept.sort(compare).slice(0, count);
    last = kept.at(-1);
  }
  return kept.sort(compare).slice(0, count);
}

async function describe(folder: RawName, { raw, name, kind }: Entry): Promise<FolderEntry> {
  const stats = kind === 'file' ? await lstat(bytesOf(`${folder}/${raw}`)).catch(unlessUnreadable) : undefined;
  return { name, kind, size: stats?.size ?? 0 };
}

export async function listFolder(workspace: WorkspaceRoot, query: FolderQuery): Promise<FolderPage> {
  const { path, handle, stats, pinned } = await openResolved(workspace, await resolvePath(workspace, query.path));
  try {
    if (!stats.isDirectory()) throw new Failure('invalid_request', `${path} is a file. Give the \`path\` of a folder.`);
    const entries = await firstEntries(pinned, query.after ? entryAt(query.after) : undefined, query.limit + 1);
    const page = entries.slice(0, query.limit);
    const last = entries.length > page.length ? page.at(-1) : undefined;
    const items = await Promise.all(page.map((entry) => describe(pinned, entry)));
    return { path, items, next: last ? positionOf(last) : null };
  } finally {
    await handle.close();
  }
}
