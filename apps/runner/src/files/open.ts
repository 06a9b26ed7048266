import { type BigIntStats, constants } from 'node:fs';
import { type FileHandle, lstat, open, readlink, realpath } from 'node:fs/promises';
import { Failure } from '@farhand/protocol';
import { bytesOf, type RawName } from '../git/names.ts';
import { PLATFORM } from '../os/platform.ts';
import { isInside, outside, type Resolved, unreadable } from './resolve.ts';
import type { WorkspaceRoot } from './workspace-root.ts';

/** In case a pipe or a terminal has taken the file's place since it was looked at. */
const FLAGS = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY | PLATFORM.noLinksFlag;

/** A file or a folder. Its user must close it. */
export interface Opened extends Resolved {
  handle: FileHandle;
  stats: BigIntStats;
  /** A path to it. On Linux it leads to this very one, whatever is renamed meanwhile. */
  pinned: RawName;
}

function requireOrdinary(path: string, stats: BigIntStats): void {
  if (!stats.isFile() && !stats.isDirectory())
    throw new Failure('conflict', `${path} is a pipe, a socket or a device. Only files and folders can be opened.`);
}

async function pin(handle: FileHandle, real: RawName): Promise<{ pinned: RawName; opened: RawName }> {
  if (!PLATFORM.descriptorFolder) return { pinned: real, opened: await realpath(bytesOf(real), 'latin1') };
  const pinned = `${PLATFORM.descriptorFolder}/${handle.fd}`;
  return { pinned, opened: await readlink(pinned, 'latin1') };
}

/** A folder on the way may have become a link since the path was resolved, so what was really opened is checked again. */
export async function openResolved(workspace: WorkspaceRoot, { real, path }: Resolved): Promise<Opened> {
  let handle: FileHandle | undefined;
  try {
    // Merely opening a device can act on it.
    requireOrdinary(path, await lstat(bytesOf(real), { bigint: true }));
    handle = await open(bytesOf(real), FLAGS);
    const { pinned, opened } = await pin(handle, real);
    if (!isInside(workspace, opened)) throw outside(path);
    const stats = await handle.stat({ bigint: true });
    requireOrdinary(path, stats);
    return { real, path, handle, stats, pinned };
  } catch (error) {
    await handle?.close();
    throw unreadable(path, error);
  }
}
