import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Failure, type WorktreeLaunch } from '@farhand/protocol';
import { findBase } from '../git/base-branch.ts';
import { explainRefusal, type Git } from '../git/git.ts';
import { workingBranch } from '../git/under-way.ts';
import { checkoutsOf } from '../git/worktree-list.ts';
import type { Machine } from '../state/machine.ts';
import { requireFreeName } from './plan-worktree.ts';
import { requireRepo } from './repos.ts';
import { checkOutSubmodules } from './submodules.ts';
import { unsavedWork } from './unsaved-work.ts';
import { gitAtTop, linesOf, prefixOf, worktreeGit } from './worktree-git.ts';
import {
  findWorktree,
  forgetWorktree,
  formerWorktreePath,
  newWorktreePath,
  saveWorktree,
  type WorktreeRecord,
} from './worktree-records.ts';

export interface OpenWorktree {
  /** Its top folder. */
  path: string;
  /** The repo's folder in it, which is not its top if the repo is part of a larger checkout. */
  cwd: string;
  /** It was checked out just now, and so is not set up. */
  isNew: boolean;
  /** What the person should know of the checkout. */
  notes: string[];
  /** For a session that never started: takes back what was made for it, unless that holds work by now. */
  abandon(): Promise<void>;
}

/** A branch to check out. If the checkout lacks it, it is made at `commit`, and follows `remote`. */
type Target = { branch: string; commit?: string; remote?: string };

/** The branch that a removed worktree was last on, or else the one that it was made for. */
async function branchToReturnTo(git: Git, record: WorktreeRecord): Promise<Target> {
  const deletedByHand = (await checkoutsOf(git)).find(({ path }) => path === record.path);
  for (const name of [deletedByHand?.branch, record.lastBranch, record.branch]) {
    const found = name && (await findBase(git, name));
    if (found) return { branch: name, commit: found.upstream?.commit, remote: found.upstream?.remote };
  }
  if (record.emptyAt) return { branch: record.branch, commit: record.emptyAt };
  const name = record.lastBranch ?? record.branch;
  throw new Failure('conflict', `Its worktree and its branch, ${name}, are both gone. Start a new session.`);
}

/** Makes the worktree whole, or leaves nothing. `before` is its record from an earlier time, if it has one. */
async function checkOut(
  { home, env }: Machine,
  record: WorktreeRecord,
  before: WorktreeRecord | undefined,
  { branch, commit, remote }: Target,
): Promise<Pick<OpenWorktree, 'notes' | 'abandon'>> {
  const { repoPath, path } = record;
  const git = worktreeGit(repoPath, env);
  const ref = `refs/heads/${branch}`;
  let madeBranch = false;
  async function takeBack(): Promise<void> {
    // A checkout that was cut short is still locked, which takes the second flag.
    await git.find('worktree', 'remove', '--force', '--force', path);
    rmSync(path, { recursive: true, force: true });
    if (madeBranch && (await git.commitOf(ref)) === commit) await git.find('branch', '--delete', '--force', branch);
    if (before) saveWorktree(home, before);
    else forgetWorktree(home, record);
  }

  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  saveWorktree(home, { ...record, lastBranch: branch });
  try {
    // Git still lists a worktree whose folder was deleted by hand. With none such, this fails and changes nothing.
    await git.find('worktree', 'remove', path);
    if (commit && !(await git.commitOf(ref))) {
      // The empty value makes it fail if the branch has appeared meanwhile.
      await git.run(['update-ref', '-m', `branch: Created from ${commit}`, ref, commit, '']);
      madeBranch = true;
    }
    if (madeBranch && remote && linesOf(await git.text(['remote'])).includes(remote)) {
      await git.run(['config', `branch.${branch}.remote`, remote]);
      await git.run(['config', `branch.${branch}.merge`, ref]);
    }
    await git.run(['worktree', 'add', '--quiet', path, branch]);
    const [made, main] = [gitAtTop(path, env), worktreeGit(await git.text(['rev-parse', '--show-toplevel']), env)];
    return {
      notes: await checkOutSubmodules(made, main),
      async abandon(): Promise<void> {
        // The ignored files are the setup command's.
        if (existsSync(path) && (await unsavedWork(made, main, { ignoredFiles: false }))) return;
        await takeBack();
      },
    };
  } catch (error) {
    await takeBack();
    return explainRefusal(`No worktree was made for ${repoPath}.`)(error);
  }
}

/** Makes a worktree, or finds the one of an earlier session. One that was removed is checked out again. */
export async function openWorktree(machine: Machine, repoPath: string, wanted: WorktreeLaunch): Promise<OpenWorktree> {
  const { home, env } = machine;
  const { branch, create, base, commit, checkout } = wanted;
  const git = worktreeGit(requireRepo(home, repoPath).path, env);
  const prefix = await prefixOf(git);
  if (create && !checkout) await requireFreeName(home, git, branch);
  const known = findWorktree(home, repoPath, branch);
  const path = known?.path ?? (create ? newWorktreePath : formerWorktreePath)(home, repoPath, branch);
  const record = { ...known, repoPath, branch, path, emptyAt: undefined, base: create ? base : (known?.base ?? base) };
  if (create) record.firstCommit = checkout ? undefined : commit;
  const place = { path, cwd: resolve(path, prefix) };
  if (existsSync(path)) {
    const lastBranch = (await workingBranch(gitAtTop(path, env))) ?? known?.lastBranch;
    if (create && lastBranch !== checkout?.branch)
      throw new Failure('conflict', `Another session has just made the worktree at ${path}. Try again.`);
    if (lastBranch !== known?.lastBranch) saveWorktree(home, { ...record, lastBranch });
    return { ...place, isNew: false, notes: [], abandon: async () => {} };
  }

  const target = create ? { branch, commit, ...checkout } : await branchToReturnTo(git, known ?? record);
  const before = create || !known ? known : { ...known, lastBranch: target.branch };
  return { ...place, isNew: true, ...(await checkOut(machine, record, before, target)) };
}
