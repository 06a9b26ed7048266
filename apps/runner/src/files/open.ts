import { type BigIntStats, constants } from 'node:fs';
import { type FileHandle, lstat, open, readlink, realpath } from 'node:fs/promises';
import { Failure } from '@farhand/protocol';
import { bytesOf, type RawName } from '../git/names.ts';
import { isInside, outside, type Resolved, unreadable } from './resolve.ts';
import type { WorkspaceRoot } from './workspace-root.ts';

/** macOS can refuse a link anywhere in a path, with a flag that Node does not name. Linux refuses only one at its end. */
const NO_LINKS = process.platform === 'darwin' ? 0x2000_0000 : constants.O_NOFOLLOW;
/** In case a pipe or a terminal has taken the file's place since it was looked at. */
const FLAGS = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY | NO_LINKS;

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
  if (process.platform !== 'linux') return { pinned: real, opened: await realpath(bytesOf(real), 'latin1') };
  const pinned = `/proc/self/fd/${handle.fd}`;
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
