import { readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { currentBranch } from '../git/checkout.ts';
import { branchBeingRebased } from '../git/under-way.ts';
import { ifPresent, listFolder } from '../os/files.ts';
import { folderName, worktreesFolder, worktreesFolderInState } from './worktree-path.ts';

const LEFT_BRANCH = /\t(?:checkout: moving from |Branch: renamed refs\/heads\/)(\S+) to /g;

const read = (path: string): string => ifPresent(() => readFileSync(path, 'utf8')) ?? '';

/** Every folder in the places where a repo's worktrees are made. */
export function worktreeFolders(home: string, repoPath: string): string[] {
  const places = new Set([worktreesFolderInState(home, repoPath), worktreesFolder(home, repoPath)]);
  // No branch starts with a dot, and a file manager's own files do.
  return [...places].flatMap((place) =>
    listFolder(place).flatMap((name) => (name.startsWith('.') ? [] : join(place, name))),
  );
}

/** The branch that a worktree without a record was made for: the first that it was on and that its folder is named after. */
export function branchMadeFor(path: string): string | undefined {
  // A clone that somebody put here has a folder of that name.
  if (listFolder(join(path, '.git')).length > 0) return undefined;
  const pointer = read(join(path, '.git')).match(/^gitdir: (.*)/)?.[1];
  if (!pointer) return undefined;
  const gitDir = resolve(path, pointer);
  const left = [...read(join(gitDir, 'logs/HEAD')).matchAll(LEFT_BRANCH)].map(([, branch]) => branch);
  const names = [basename(path), basename(path).replace(/-\d+$/, '')];
  return [...left, branchBeingRebased(gitDir), currentBranch(gitDir)].find(
    (branch) => branch && names.includes(folderName(branch)),
  );
}
