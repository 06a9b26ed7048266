import { existsSync, renameSync } from 'node:fs';
import { basename } from 'node:path';
import { Failure } from '@farhand/protocol';
import { storePath } from '../checkpoints/store.ts';
import type { Environment } from '../os/child.ts';
import { repairWorktree } from '../workspaces/repair-worktree.ts';
import { findByName, type LocalRepo, listRepos, requireFolder, saveNewPath } from '../workspaces/repos.ts';
import { forgetWorktree, saveWorktree, worktreesOf } from '../workspaces/worktree-records.ts';
import { realOrNone } from './roots.ts';

/** The repo that a new folder may be: it has the name that the folder would get, and its own is gone or leads here. */
export function findMovedRepo(home: string, wanted: { path: string; name?: string }): LocalRepo | undefined {
  const path = requireFolder(wanted.path);
  const repos = listRepos(home);
  if (repos.some((repo) => repo.path === path)) return undefined;
  const namesake = findByName(repos, wanted.name ?? basename(path));
  return namesake && (realOrNone(namesake.path) ?? path) === path ? namesake : undefined;
}

/** Points a repo at another folder, with its settings, worktrees and checkpoints. `notes` say what could not follow. */
export async function moveRepo(
  home: string,
  repo: LocalRepo,
  typed: string,
  env: Environment,
): Promise<{ repo: LocalRepo; notes: string[] }> {
  const path = requireFolder(typed);
  const worktrees = worktreesOf(home, repo.path);
  const notes: string[] = [];
  for (const worktree of worktrees.filter((each) => existsSync(each.path))) {
    if (await repairWorktree(path, worktree.path, env)) continue;
    notes.push(`Git in ${path} does not know the worktree ${worktree.path}. Its files are untouched.`);
  }

  const now = listRepos(home);
  const current = now.find((each) => each.path === repo.path);
  if (!current || now.some((each) => each.path === path))
    throw new Failure('conflict', `${repo.name} has just been changed by another command. Look at it, and try again.`);
  // Until the repo's own file has changed, the move can be made again.
  for (const worktree of worktrees) {
    saveWorktree(home, { ...worktree, repoPath: path });
    forgetWorktree(home, worktree);
  }
  const [from, to] = [storePath(home, repo.path), storePath(home, path)];
  if (existsSync(from) && !existsSync(to)) renameSync(from, to);
  return { repo: saveNewPath(home, current, path), notes };
}
