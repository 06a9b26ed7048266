import { join } from 'node:path';
import { Failure, type RemoveWorktree, type Worktree } from '@farhand/protocol';
import { explainRefusal, type Git } from '../git/git.ts';
import { listFolder } from '../os/files.ts';
import type { Machine } from '../state/machine.ts';
import { within } from './inside.ts';
import { worktreeGit } from './open-worktree.ts';
import { requireRepo } from './repos.ts';
import { worktreesFolder } from './worktree-path.ts';

function counted(lines: string, one: string, many: string): string[] {
  const count = lines.split('\n').filter(Boolean).length;
  return count === 0 ? [] : [`${count} ${count === 1 ? one : many}`];
}

/** The flags overrule a person's settings, which may hide untracked files. */
async function unsavedWork(git: Git): Promise<string | null> {
  const status = await git.find('status', '--porcelain', '--untracked-files=normal', '--ignore-submodules=none');
  const stray = await git.find('rev-list', 'HEAD', '--not', '--branches', '--remotes', '--tags', '--');
  if (status === undefined || stray === undefined) return 'files that git cannot account for';
  const losses = [
    ...counted(status, 'uncommitted change', 'uncommitted changes'),
    ...counted(stray, 'commit on no branch', 'commits on no branch'),
  ];
  return losses.join(' and ') || null;
}

/** Only those that Farhand made. `busyFolders` gives the folders in which sessions are running. */
export async function listWorktrees(
  { home, env }: Machine,
  repoPath: string,
  busyFolders: () => string[],
): Promise<Worktree[]> {
  const folder = worktreesFolder(home, requireRepo(home, repoPath).path);
  const items: Worktree[] = [];
  // No branch starts with a dot, and a file manager's own files do.
  for (const name of listFolder(folder).filter((entry) => !entry.startsWith('.'))) {
    const path = join(folder, name);
    const git = worktreeGit(path, { ...env, GIT_CEILING_DIRECTORIES: folder });
    const [branch, unsaved] = await Promise.all([git.find('branch', '--show-current'), unsavedWork(git)]);
    const inUse = busyFolders().some((cwd) => within(path, cwd));
    items.push({ name, path, branch: branch || null, unsaved, inUse });
  }
  return items;
}

/** Its branch stays, with all that was committed. */
export async function removeWorktree(
  machine: Machine,
  repoPath: string,
  busyFolders: () => string[],
  { name, discard, shown }: RemoveWorktree,
): Promise<Worktree> {
  const all = await listWorktrees(machine, repoPath, busyFolders);
  const worktree = all.find((each) => each.name === name) ?? all.find(({ branch }) => branch === name);
  if (!worktree) {
    const known = all.map((each) => each.name).join(', ') || 'none';
    throw new Failure('not_found', `That repo has no worktree called ${name}. It has: ${known}.`);
  }
  if (shown && (shown.branch !== worktree.branch || shown.unsaved !== worktree.unsaved))
    throw new Failure(
      'conflict',
      `${worktree.name} has changed since it was listed, so it was kept. Look at it again.`,
    );
  if (worktree.inUse) throw new Failure('busy', `A session is running in ${name}. Stop it first.`);
  const isConfirmed = discard === worktree.name || discard === worktree.branch;
  if (worktree.unsaved && !isConfirmed) {
    const remedy = `Commit first, or confirm with its name, ${worktree.name}, to discard that for good.`;
    throw new Failure('conflict', `${name} has ${worktree.unsaved}, so it was not removed. ${remedy}`);
  }
  await worktreeGit(repoPath, machine.env)
    .run(['worktree', 'remove', ...(isConfirmed ? ['--force'] : []), worktree.path])
    .catch(explainRefusal(`${name} was not removed.`));
  return worktree;
}
