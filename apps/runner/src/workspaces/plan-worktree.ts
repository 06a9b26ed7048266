import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { Failure, type WantedWorktree, type WorktreePlan } from '@farhand/protocol';
import { findBase, isAncestor, tipsOf } from '../git/base-branch.ts';
import type { Git } from '../git/git.ts';
import { workingBranch } from '../git/under-way.ts';
import { checkoutsOf } from '../git/worktree-list.ts';
import { containsPath } from '../os/paths.ts';
import type { Machine } from '../state/machine.ts';
import { type FetchBudget, remoteWithBranch } from './ask-remote.ts';
import { defaultBase, fetchNamedBranch, type NamedBranch, refsUnder } from './branches.ts';
import { requireRepo } from './repos.ts';
import { gitAtTop, prefixOf, worktreeGit } from './worktree-git.ts';
import { findWorktree, type WorktreeRecord, withFreeNumber, worktreesOf } from './worktree-records.ts';
import { requireWorktreeNamed } from './worktrees.ts';

const NAME_TAKEN_REMEDY = 'Choose another name, or work on it as an existing branch.';

/** Fails, naming the cause, unless a worktree could be made on this new branch. */
export async function requireFreeName(home: string, git: Git, branch: string): Promise<void> {
  // Refs are files, and on macOS their names are one in any letter case.
  const wanted = `${branch.toLowerCase()}/`;
  const clash = (await refsUnder(git, 'refs/heads/')).find((other) => {
    const taken = `${other.toLowerCase()}/`;
    return taken.startsWith(wanted) || wanted.startsWith(taken);
  });
  if (clash === branch) throw new Failure('conflict', `The branch ${clash} already exists. ${NAME_TAKEN_REMEDY}`);
  if (clash) {
    const cause = `The branch ${clash} already exists, and git cannot keep ${branch} beside it`;
    throw new Failure('conflict', `${cause}. Choose another name.`);
  }
  const path = findWorktree(home, git.folder, branch)?.path;
  if (path && existsSync(path))
    throw new Failure('conflict', `There is a worktree at ${path} already. Choose another name.`);
}

function fetchNotes({ base, notFetched }: NamedBranch): string[] {
  const outcome = `${base.name} could not be fetched from ${base.upstream?.remote}, so this machine's copy was used`;
  return notFetched ? [`${outcome}, which may be out of date. ${notFetched}`] : [];
}

async function fetchChosenBase(git: Git, typed: string, budget?: FetchBudget): Promise<NamedBranch> {
  const chosen = await fetchNamedBranch(git, typed, budget);
  const { name, upstream } = chosen.base;
  // A base is kept by its name alone, which must lead back to the same branch.
  if ((await findBase(git, name))?.upstream?.remote === upstream?.remote) return chosen;
  const remedy = `Make a branch ${name} there that follows ${upstream?.remote}/${name}, or choose another base.`;
  throw new Failure('invalid_request', `In ${git.folder}, ${name} does not follow ${upstream?.remote}. ${remedy}`);
}

async function requireRepoIn(git: Git, commit: string | undefined, branch: string | undefined): Promise<void> {
  if (commit && (await git.find('rev-parse', '--verify', '--quiet', `${commit}:${await prefixOf(git)}`))) return;
  const cause = `${git.folder} has no commits ${branch ? `on ${branch}` : 'yet'}, and a worktree starts from one`;
  throw new Failure('conflict', `${cause}. Commit, or start in the folder itself.`);
}

function guessNote(folder: string, name: string | undefined): string {
  const cause = `No default branch was found, so ${name ?? 'the commit'}, which ${folder} has checked out, was taken as the base`;
  return `${cause}. If that is wrong, start again and choose one.`;
}

async function fetchStart(git: Git, typedBase?: string): Promise<{ chosen?: NamedBranch; isGuess?: boolean }> {
  if (typedBase) return { chosen: await fetchChosenBase(git, typedBase) };
  const { name, isGuess, budget } = await defaultBase(git);
  return { chosen: name ? await fetchChosenBase(git, name, budget) : undefined, isGuess };
}

async function planNewBranch(home: string, git: Git, branch: string, typedBase?: string): Promise<WorktreePlan> {
  await requireFreeName(home, git, branch);
  const [{ chosen, isGuess }, remote] = await Promise.all([fetchStart(git, typedBase), remoteWithBranch(git, branch)]);
  if (remote) throw new Failure('conflict', `The branch ${branch} already exists on ${remote}. ${NAME_TAKEN_REMEDY}`);
  const [tip, parted] = chosen ? await tipsOf(git, chosen.base) : [await git.commitOf('HEAD')];
  const commit = chosen?.isRemote ? chosen.base.upstream?.commit : tip;
  const base = chosen?.base.name;
  await requireRepoIn(git, commit, base);
  const notes = chosen ? fetchNotes(chosen) : [];
  if (isGuess) notes.push(guessNote(git.folder, base));
  if (parted && !chosen?.isRemote) {
    const theirs = `${chosen?.base.upstream?.remote}/${base}`;
    notes.push(
      `${base} on this machine and ${theirs} each have commits that the other lacks. It starts from ${theirs}.`,
    );
  }
  return { worktree: { branch, create: true, base, commit }, notes };
}

function enter({ branch, base }: WorktreeRecord, notes: string[] = []): WorktreePlan {
  return { worktree: { branch, create: false, base }, notes };
}

/** The folder that has a branch checked out. Git allows only one. */
async function holderOf({ env }: Machine, git: Git, name: string): Promise<string | undefined> {
  for (const { path, branch } of await checkoutsOf(git)) {
    if ((branch ?? (existsSync(path) && (await workingBranch(gitAtTop(path, env))))) === name) return path;
  }
  return undefined;
}

async function planExistingBranch(
  machine: Machine,
  git: Git,
  typed: string,
  typedBase?: string,
): Promise<WorktreePlan> {
  const [found, chosen, usual] = await Promise.all([
    fetchNamedBranch(git, typed),
    typedBase ? fetchChosenBase(git, typedBase) : undefined,
    defaultBase(git),
  ]);
  const { name, local, upstream } = found.base;
  const records = worktreesOf(machine.home, git.folder);
  const holder = await holderOf(machine, git, name);
  const holding = records.find(({ path }) => path === holder);
  if (holder && !holding) {
    const [place, remedy] = containsPath(holder, git.folder)
      ? [`the repo's own folder, ${git.folder}`, 'Start there without a worktree, or switch it to another branch.']
      : [`${holder}, which Farhand did not make`, 'Switch that to another branch, or add it with `farhand repo add`.'];
    throw new Failure('conflict', `${name} is checked out in ${place}. ${remedy}`);
  }

  const notes = fetchNotes(found);
  if (local && upstream?.commit && !(await isAncestor(git, upstream.commit, local)))
    notes.push(`${upstream.remote}/${name} has commits that ${name} on this machine lacks. Pull to get them.`);
  if (holding) {
    const base = holding.base ?? usual.name;
    if (!chosen || chosen.base.name === base) return enter(holding, notes);
    const cause = `${name} is in the worktree ${basename(holding.path)} already, whose base is ${base}`;
    throw new Failure('conflict', `${cause}. Leave out the base to work there.`);
  }

  const commit = local ?? upstream?.commit;
  await requireRepoIn(git, commit, name);
  const removed = records.find(({ path, branch, lastBranch }) => (lastBranch ?? branch) === name && !existsSync(path));
  // A worktree that was made for this branch may have gone on to another, and keeps its name.
  const branch = removed?.branch ?? withFreeNumber(name, (free) => records.some((other) => other.branch === free));
  const base = chosen?.base.name ?? removed?.base ?? usual.name;
  if (usual.isGuess && base && !chosen && !removed?.base) notes.push(guessNote(git.folder, base));
  const checkout = { branch: name, remote: upstream?.remote };
  return { worktree: { branch, create: true, base, commit, checkout }, notes };
}

export async function planWorktree(machine: Machine, repoPath: string, wanted: WantedWorktree): Promise<WorktreePlan> {
  const git = worktreeGit(requireRepo(machine.home, repoPath).path, machine.env);
  await prefixOf(git);
  if (wanted.kind === 'newBranch') return planNewBranch(machine.home, git, wanted.name, wanted.base);
  if (wanted.kind === 'existingBranch') return planExistingBranch(machine, git, wanted.name, wanted.base);
  return enter(await requireWorktreeNamed(machine, repoPath, wanted.name));
}
