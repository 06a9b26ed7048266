import { join } from 'node:path';
import { Failure, type RemoveWorktree, type Worktree } from '@farhand/protocol';
import { within } from '../repos/inside.ts';
import { requireRepo } from '../repos/registry.ts';
import type { Fleet } from '../sessions/fleet.ts';
import { listFolder } from '../state/files.ts';
import { Git } from './git.ts';
import { worktreesFolder } from './place.ts';

function counted(lines: string, one: string, many: string): string[] {
  const count = lines.split('\n').filter(Boolean).length;
  return count === 0 ? [] : [`${count} ${count === 1 ? one : many}`];
}

/** The flags overrule a person's settings, which may hide untracked files. */
async function unsavedWork(git: Git): Promise<string | null> {
  const status = await git.run('status', '--porcelain', '--untracked-files=normal', '--ignore-submodules=none');
  const stray = await git.run('rev-list', 'HEAD', '--not', '--branches', '--remotes', '--tags', '--');
  if (!status.ok || !stray.ok) return 'files that git cannot account for';
  const losses = [
    ...counted(status.output, 'uncommitted change', 'uncommitted changes'),
    ...counted(stray.output, 'commit on no branch', 'commits on no branch'),
  ];
  return losses.join(' and ') || null;
}

/** Only those that Farhand made. */
export async function listWorktrees(fleet: Fleet, repoPath: string): Promise<Worktree[]> {
  const { home, env } = fleet.machine;
  const folder = worktreesFolder(home, requireRepo(home, repoPath).path);
  const items: Worktree[] = [];
  // No branch starts with a dot, and a file manager's own files do.
  for (const name of listFolder(folder).filter((entry) => !entry.startsWith('.'))) {
    const path = join(folder, name);
    const git = new Git(path, { ...env, GIT_CEILING_DIRECTORIES: folder });
    const [head, unsaved] = await Promise.all([git.run('branch', '--show-current'), unsavedWork(git)]);
    const inUse = fleet.running().some(({ record }) => within(path, record.cwd));
    items.push({ name, path, branch: head.output || null, unsaved, inUse });
  }
  return items;
}

/** Its branch stays, with all that was committed. */
export async function removeWorktree(
  fleet: Fleet,
  repoPath: string,
  { name, discard }: RemoveWorktree,
): Promise<Worktree> {
  const all = await listWorktrees(fleet, repoPath);
  const worktree = all.find((each) => each.name === name) ?? all.find(({ branch }) => branch === name);
  if (!worktree) {
    const known = all.map((each) => each.name).join(', ') || 'none';
    throw new Failure('not_found', `That repo has no worktree called ${name}. It has: ${known}.`);
  }
  if (worktree.inUse) throw new Failure('busy', `A session is running in ${name}. Stop it first.`);
  const isConfirmed = discard === worktree.name || discard === worktree.branch;
  if (worktree.unsaved && !isConfirmed) {
    const remedy = `Commit first, or confirm with its name, ${worktree.name}, to discard that for good.`;
    throw new Failure('conflict', `${name} has ${worktree.unsaved}, so it was not removed. ${remedy}`);
  }
  await new Git(repoPath, fleet.machine.env).must(
    'worktree',
    'remove',
    ...(isConfirmed ? ['--force'] : []),
    worktree.path,
  );
  return worktree;
}
