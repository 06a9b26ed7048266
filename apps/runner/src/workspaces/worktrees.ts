import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { Failure, type Worktree } from '@farhand/protocol';
import pLimit from 'p-limit';
import { type BaseBranch, baseOrDefault } from '../git/base-branch.ts';
import { type Git, GitRefusal } from '../git/git.ts';
import { workingBranch } from '../git/under-way.ts';
import type { Machine } from '../state/machine.ts';
import { within } from './inside.ts';
import { isMerged } from './merged.ts';
import { requireRepo } from './repos.ts';
import { unsavedWork } from './unsaved-work.ts';
import { gitAtTop, worktreeGit } from './worktree-git.ts';
import { type WorktreeRecord, worktreesOf } from './worktree-records.ts';

const READ_AT_ONCE = 4;

/** A repo whose worktrees are looked at. `busyFolders` gives the folders in which sessions are running. */
export interface RepoInUse {
  machine: Machine;
  repoPath: string;
  busyFolders(): string[];
}

/** Only those that Farhand made, by name. */
export function presentWorktrees(home: string, repoPath: string): WorktreeRecord[] {
  return worktreesOf(home, requireRepo(home, repoPath).path)
    .filter(({ path }) => existsSync(path))
    .sort((a, b) => basename(a.path).localeCompare(basename(b.path)));
}

/** By its folder's name or path, the branch that it is on, or the one that it was made for. */
export async function findWorktreeNamed(
  { home, env }: Machine,
  repoPath: string,
  typed: string,
): Promise<WorktreeRecord | undefined> {
  const name = typed.replace(/\/$/, '');
  const records = presentWorktrees(home, repoPath);
  const byFolder = records.find(({ path }) => name === path || name === basename(path));
  if (byFolder) return byFolder;
  for (const record of records) if ((await workingBranch(gitAtTop(record.path, env))) === name) return record;
  return records.find(({ branch }) => branch === name);
}

export function noSuchWorktree(home: string, repoPath: string, name: string): Failure {
  const known = presentWorktrees(home, repoPath).map(({ path }) => basename(path));
  return new Failure('not_found', `That repo has no worktree called ${name}. It has: ${known.join(', ') || 'none'}.`);
}

export async function requireWorktreeNamed(machine: Machine, repoPath: string, name: string): Promise<WorktreeRecord> {
  const record = await findWorktreeNamed(machine, repoPath, name);
  if (!record) throw noSuchWorktree(machine.home, repoPath, name);
  return record;
}

/** The base that it was started from, while that exists, or else the repo's default branch. */
export async function baseOfWorktree(git: Git, { base }: WorktreeRecord): Promise<BaseBranch | undefined> {
  try {
    return await baseOrDefault(git, base);
  } catch (error) {
    // The repo is no longer a checkout. Its worktrees are still listed.
    if (error instanceof GitRefusal) return undefined;
    throw error;
  }
}

export async function describeWorktree({ machine, busyFolders }: RepoInUse, record: WorktreeRecord): Promise<Worktree> {
  const { path, repoPath } = record;
  const [git, repo] = [gitAtTop(path, machine.env), worktreeGit(repoPath, machine.env)];
  const [branch, base, top] = await Promise.all([
    workingBranch(git),
    baseOfWorktree(repo, record),
    repo.find('rev-parse', '--show-toplevel'),
  ]);
  const merged = base !== undefined && (await isMerged(git, branch, base));
  // Read last, since a removal follows at once.
  const unsaved = await unsavedWork(git, worktreeGit(top ?? repoPath, machine.env));
  const inUse = busyFolders().some((cwd) => within(path, cwd));
  return { name: basename(path), path, branch: branch ?? null, base: base?.name ?? null, merged, unsaved, inUse };
}

export async function listWorktrees(repo: RepoInUse): Promise<Worktree[]> {
  const limit = pLimit(READ_AT_ONCE);
  const described = await Promise.all(
    presentWorktrees(repo.machine.home, repo.repoPath).map((record) =>
      limit(() => describeWorktree(repo, record)).catch((error: unknown) => {
        // It was removed meanwhile.
        if (existsSync(record.path)) throw error;
        return [];
      }),
    ),
  );
  return described.flat();
}
