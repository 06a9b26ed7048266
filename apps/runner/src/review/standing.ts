import { type BaseStanding, Failure, MAX_DIFF_FILES } from '@farhand/protocol';
import { capture } from '../checkpoints/capture.ts';
import type { CheckpointStore } from '../checkpoints/store.ts';
import { type BaseBranch, fetchBase, tipsOf } from '../git/base-branch.ts';
import { explainRefusal, type Git } from '../git/git.ts';
import { countCommits, mergeTrees } from '../git/merge-commit.ts';
import { positionOf } from '../git/position.ts';
import { diffTrees } from '../git/tree-diff.ts';
import { worktreeAround } from '../workspaces/worktree-records.ts';
import { baseOf } from './base.ts';
import { countUncommitted, uncommittedIn } from './uncommitted.ts';

/** A person has asked for the newest base, and so will wait a little for it. */
const FETCH_MS = 15_000;

/** A workspace and its base branch, just fetched. */
export interface Sides extends Pick<BaseStanding, 'head' | 'branch' | 'notFetched' | 'goneBase'> {
  base: BaseBranch;
  /** See `tipsOf`. */
  tips: string[];
}

export async function findSides(home: string, git: Git): Promise<Sides> {
  const known = await baseOf(home, git);
  if (!known) {
    const remedy =
      'Name the default one with `git remote set-head origin --auto` or `git config init.defaultBranch NAME`.';
    throw new Failure('conflict', `This checkout has no base branch. ${remedy}`);
  }
  const { base, notFetched } = await fetchBase(git, known, FETCH_MS);
  const { head, branch } = await positionOf(git);
  if (!head) throw new Failure('conflict', 'This branch has no commits yet. Commit first.');
  const chosen = worktreeAround(home, git.folder)?.base;
  const goneBase = chosen === base.name ? undefined : chosen;
  return { base, goneBase, tips: await tipsOf(git, base), head, branch, notFetched };
}

export async function countLeftBehind(store: CheckpointStore, head: string): Promise<number> {
  const now = await capture(store);
  return countUncommitted(store, head, now, await uncommittedIn(store, head, now));
}

/** Commits that a merge would add to the base on this machine, not counting what the remote has of it. */
export function countAhead(git: Git, { head, tips }: Sides): Promise<number> {
  return countCommits(git, [head], tips);
}

/** The files that differ outside the folder, where that is a subfolder of its checkout. */
async function countOutside(git: Git, from: string, to: string): Promise<number> {
  const wayUp = await git.text(['rev-parse', '--show-cdup']);
  if (!wayUp) return 0;
  const [all, inside] = await Promise.all([diffTrees(git.inside(wayUp), from, to), diffTrees(git, from, to)]);
  return all.length - inside.length;
}

export async function readStanding(home: string, store: CheckpointStore): Promise<BaseStanding> {
  const git = store.ownGit;
  const sides = await findSides(home, git);
  const { base, goneBase, tips, head, branch, notFetched } = sides;
  const [ahead, behind, uncommitted, merges] = await Promise.all([
    countAhead(git, sides),
    countCommits(git, tips, [head]),
    countLeftBehind(store, head),
    // What this trial writes goes to the store.
    Promise.all(tips.map((tip) => mergeTrees(store.git, head, tip))),
  ]).catch(explainRefusal(`This branch could not be compared with ${base.name}.`));
  const conflicts = [...new Set(merges.flatMap((merge) => merge.conflicts))].slice(0, MAX_DIFF_FILES);
  const outside = await countOutside(store.git, tips.at(-1) ?? head, merges.at(-1)?.tree ?? head);
  return { base: base.name, goneBase, branch, head, ahead, behind, conflicts, uncommitted, outside, notFetched };
}
