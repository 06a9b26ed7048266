import { accessSync, constants, lstatSync, type Stats } from 'node:fs';
import { findFloods } from '../git/floods.ts';
import { pathOf, type RawName } from '../git/names.ts';
import type { Status } from '../git/status.ts';
import { hasCode, ifPresent } from '../os/files.ts';
import type { LeftOut } from './store.ts';

/** Each checkpoint reads all files that differ from git's index, so these bound its time and its size. */
const MAX_FILE_BYTES = 64 * 2 ** 20;
const MAX_TOTAL_BYTES = 256 * 2 ** 20;
const MAX_NEW_FILES = 10_000;
/** More new or deleted files than this in one folder are a flood. */
export const FLOOD_FILES = 300;

interface Chosen {
  files: RawName[];
  links: RawName[];
  /** They went after git had listed them. */
  gone: RawName[];
  leftOut: LeftOut[];
}

function isReadable(path: Buffer): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch (error) {
    return !hasCode(error, 'EACCES');
  }
}

/** The largest floods, until few enough files are left. */
function floodsToLeave(names: RawName[]): [RawName, RawName[]][] {
  let excess = names.length - MAX_NEW_FILES;
  if (excess <= 0) return [];
  return [...findFloods(names, FLOOD_FILES)]
    .sort(([, a], [, b]) => b.length - a.length)
    .filter(([, members]) => {
      const isNeeded = excess > 0;
      excess -= members.length;
      return isNeeded;
    });
}

/** Decides which of the changed and new files a checkpoint holds. */
export function chooseFiles(folder: string, { modified, untracked }: Status): Chosen {
  const chosen: Chosen = { files: [], links: [], gone: [], leftOut: [] };
  const added = new Set(untracked.filter((name) => !name.endsWith('/')));
  for (const name of untracked.filter((name) => name.endsWith('/')))
    chosen.leftOut.push({ name, why: 'checkout', isNew: true, stamp: '' });
  for (const [name, members] of floodsToLeave([...added])) {
    chosen.leftOut.push({ name, why: 'folder', isNew: true, stamp: `${members.length}`, fileCount: members.length });
    for (const member of members) added.delete(member);
  }

  const present: [RawName, Stats][] = [];
  for (const name of [...modified, ...added]) {
    const stats = ifPresent(() => lstatSync(pathOf(folder, name)));
    if (!stats || stats.isDirectory()) chosen.gone.push(name);
    else if (stats.isSymbolicLink()) chosen.links.push(name);
    else present.push([name, stats]);
  }
  let room = MAX_TOTAL_BYTES;
  for (const [name, stats] of present.sort(([, a], [, b]) => a.size - b.size)) {
    room -= stats.size;
    const isHuge = stats.size > MAX_FILE_BYTES || room < 0;
    const why = isHuge ? 'huge' : !(stats.isFile() && isReadable(pathOf(folder, name))) && 'unreadable';
    if (why) chosen.leftOut.push({ name, why, isNew: added.has(name), stamp: `${stats.size} ${stats.mtimeMs}` });
    else chosen.files.push(name);
  }
  return chosen;
}
