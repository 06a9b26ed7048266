import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { ifPresent } from '../os/files.ts';
import { defaultHome } from '../state/default-home.ts';
import { statePath } from '../state/layout.ts';
import { repoKey } from './repos.ts';

const SPACE = /\s/;

export function folderName(text: string): string {
  return text.replace(/[^\p{L}\p{N}._-]/gu, '-');
}

function realPath(path: string): string {
  return ifPresent(() => realpathSync.native(path)) ?? path;
}

/** The folder itself, then each one above it. */
function upFrom(folder: string): string[] {
  return folder === dirname(folder) ? [] : [folder, ...upFrom(dirname(folder))];
}

/** Not a folder that others share, such as /tmp, which is also emptied now and then. */
function isOwnFolder(folder: string): boolean {
  const found = ifPresent(() => statSync(folder));
  return found !== undefined && found.uid === process.getuid?.() && (found.mode & 0o002) === 0;
}

/** Many build tools fail on a space in a path. If the person's home has one, another folder of theirs stands in. */
function folderWithoutSpace(repoPath: string): string {
  const userHome = realPath(homedir());
  if (!SPACE.test(userHome)) return userHome;
  const outsideCheckouts = upFrom(dirname(repoPath)).filter(
    (folder) => !upFrom(folder).some((above) => existsSync(join(above, '.git'))),
  );
  const candidates = [...upFrom(userHome), ...outsideCheckouts];
  return candidates.find((folder) => !SPACE.test(folder) && isOwnFolder(folder)) ?? userHome;
}

function repoFolderName(repoPath: string): string {
  return `${folderName(basename(repoPath))}-${repoKey(repoPath).slice(0, 8)}`;
}

/** A repo's worktrees under Farhand's own folder. Releases that kept no records put them all here. */
export function worktreesFolderInState(home: string, repoPath: string): string {
  return join(statePath(realPath(home), 'worktrees'), repoFolderName(repoPath));
}

/**
 * Where a repo's new worktrees go: outside the repo, where its tools would find a second copy of every file and
 * `git clean` would delete them. An agent that trusts a repo also trusts its worktrees, wherever they are.
 * The home is compared, and FARHAND_HOME is not read, since `farhand up` and the service always set that for the daemon.
 */
export function worktreesFolder(home: string, repoPath: string): string {
  if (realPath(home) !== realPath(defaultHome())) return worktreesFolderInState(home, repoPath);
  return join(realPath(join(folderWithoutSpace(repoPath), 'farhand-worktrees')), repoFolderName(repoPath));
}
