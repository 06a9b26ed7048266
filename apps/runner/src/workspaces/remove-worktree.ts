import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Failure, type Removal, type RemoveWorktree, type Worktree } from '@farhand/protocol';
import { explainRefusal } from '../git/git.ts';
import { unlessDiskFull } from '../os/files.ts';
import type { Machine } from '../state/machine.ts';
import { gitAtTop, worktreeGit } from './worktree-git.ts';
import { saveWorktree, type WorktreeRecord, worktreesOf } from './worktree-records.ts';
import { describeWorktree, findWorktreeNamed, noSuchWorktree, type RepoInUse } from './worktrees.ts';

/** The last removal of each worktree, also of those that have been checked out again. */
export function pastRemovals(home: string, repoPath: string): (WorktreeRecord & { removal: Removal })[] {
  return worktreesOf(home, repoPath).flatMap(({ removal, ...record }) =>
    removal && (removal.done || !existsSync(record.path)) ? { ...record, removal: { ...removal, done: true } } : [],
  );
}

async function hasSubmodules({ env }: Machine, path: string): Promise<boolean> {
  const git = gitAtTop(path, env);
  const gitDir = await git.text(['rev-parse', '--absolute-git-dir']);
  return existsSync(join(gitDir, 'modules')) || /^160000 /m.test(await git.text(['ls-files', '--stage']));
}

/** Deletes the folder, which the caller has just found to hold nothing that must be kept. Its branch stays. */
export async function deleteWorktree(machine: Machine, record: WorktreeRecord, removal: Removal): Promise<void> {
  const { name, path, branch, unsaved } = removal.worktree;
  // Git looks once more for changes, unless it is forced. It refuses any worktree with a submodule, however clean.
  const force = unsaved || (await hasSubmodules(machine, path)) ? ['--force'] : [];
  const lastBranch = branch ?? record.lastBranch;
  // Removing a worktree is how a person makes room on a full disk.
  const note = (done: boolean): boolean =>
    unlessDiskFull(() => saveWorktree(machine.home, { ...record, lastBranch, removal: { ...removal, done } }));
  note(false);
  await worktreeGit(record.repoPath, machine.env)
    .run(['worktree', 'remove', ...force, path])
    .catch(explainRefusal(`${name} was not removed.`));
  note(true);
}

function requireRemovable(worktree: Worktree, { name, discard, shown }: RemoveWorktree): void {
  if (shown && (shown.branch !== worktree.branch || shown.unsaved !== worktree.unsaved)) {
    const outcome = `${worktree.name} has changed since it was listed, so it was kept`;
    throw new Failure('conflict', `${outcome}. Look at it again.`);
  }
  if (worktree.inUse) throw new Failure('busy', `A session is running in ${name}. Stop it first.`);
  if (worktree.unsaved && !(discard && [name, worktree.name, worktree.branch].includes(discard))) {
    const remedy = `Save that first, or confirm with its name, ${worktree.name}, to discard it for good. \`farhand worktree remove\` does that with --discard.`;
    throw new Failure('conflict', `${name} has ${worktree.unsaved}, so it was not removed. ${remedy}`);
  }
}

/** One that has been removed already gives the same answer again. */
export async function removeWorktree(repo: RepoInUse, request: RemoveWorktree): Promise<Removal> {
  const { machine, repoPath } = repo;
  const record = await findWorktreeNamed(machine, repoPath, request.name);
  const earlier = pastRemovals(machine.home, repoPath).find(
    ({ path, branch, lastBranch, removal }) =>
      [path, basename(path), branch, lastBranch].includes(request.name.replace(/\/$/, '')) &&
      (!record || removal.id === request.id),
  );
  if (earlier) return { id: earlier.removal.id, worktree: earlier.removal.worktree };
  if (!record) throw noSuchWorktree(machine.home, repoPath, request.name);

  const removal = { id: request.id ?? randomUUID(), worktree: await describeWorktree(repo, record) };
  requireRemovable(removal.worktree, request);
  await deleteWorktree(machine, record, removal);
  return removal;
}
