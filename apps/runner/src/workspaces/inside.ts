import { realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Failure } from '@farhand/protocol';
import { ifPresent } from '../os/files.ts';
import { containsPath } from '../os/paths.ts';
import { type LocalRepo, listRepos } from './repos.ts';
import { worktreeAround } from './worktree-records.ts';

/** The folder's real path, if that is the repo's or lies under it. */
export function within(repoPath: string, folder: string): string | undefined {
  const real = ifPresent(() => realpathSync.native(folder));
  return real !== undefined && containsPath(repoPath, real) ? real : undefined;
}

/** The same for a path that an engine recorded, which may have composed its accents. */
export function findWithin(repoPath: string, recorded: string): string | undefined {
  const below = relative(repoPath.normalize(), recorded.normalize());
  const spellings = [recorded, join(repoPath, below), join(repoPath, below.normalize('NFD'))];
  return spellings.map((folder) => within(repoPath, folder)).find(Boolean);
}

export function requireInside(repoPath: string, folder: string): string {
  const real = within(repoPath, folder);
  if (real) return real;
  throw new Failure('forbidden', `${folder} is not inside the repo at ${repoPath}. Add it with \`farhand repo add\`.`);
}

/** The innermost repo that holds a folder. */
export function enclosingRepo(home: string, folder: string): LocalRepo | undefined {
  const around = listRepos(home).filter(({ path }) => within(path, folder));
  return around.sort((a, b) => b.path.length - a.path.length)[0];
}

/** The same, where a worktree that Farhand made counts as inside its repo. */
export function owningRepo(home: string, folder: string): LocalRepo | undefined {
  const [worktree, enclosing] = [worktreeAround(home, folder), enclosingRepo(home, folder)];
  if (!worktree) return enclosing;
  const owner = listRepos(home).find(({ path }) => path === worktree.repoPath);
  return owner ?? (enclosing && containsPath(worktree.path, enclosing.path) ? enclosing : undefined);
}
