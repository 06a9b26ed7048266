import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Git } from '../git/git.ts';
import type { Environment } from '../os/child.ts';
import { hasCode } from '../os/files.ts';
import { containsPath } from '../os/paths.ts';
import { declaredIn } from './submodules.ts';
import { gitAtTop, worktreeGit } from './worktree-git.ts';

/** The git folder that a checkout's `.git` file names. */
function pointerOf(folder: string): string | undefined {
  try {
    const named = readFileSync(join(folder, '.git'), 'utf8').match(/^gitdir: (.*)/)?.[1];
    return named && resolve(folder, named);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EISDIR')) return undefined;
    throw error;
  }
}

/** Their git folders lie in the worktree's own, and `git worktree repair` leaves them out. */
async function repairSubmodules(git: Git, from: string, to: string): Promise<void> {
  for (const { path } of await declaredIn(git)) {
    const inner = git.inside(path);
    const pointer = pointerOf(inner.folder);
    if (!pointer || !containsPath(from, pointer)) continue;
    const gitDir = join(to, relative(from, pointer));
    if (!existsSync(gitDir)) continue;
    await git.run(['config', '--file', join(gitDir, 'config'), 'core.worktree', inner.folder]);
    writeFileSync(join(inner.folder, '.git'), `gitdir: ${gitDir}\n`);
    await repairSubmodules(inner, from, to);
  }
}

/** Joins a worktree to its repo, which is now at `repoPath`. False if the repository there does not know it. */
export async function repairWorktree(repoPath: string, path: string, env: Environment): Promise<boolean> {
  const from = pointerOf(path);
  await worktreeGit(repoPath, env).find('worktree', 'repair', path);
  const to = pointerOf(path);
  if (!from || !to || !existsSync(to)) return false;
  await repairSubmodules(gitAtTop(path, env), from, to);
  return true;
}
