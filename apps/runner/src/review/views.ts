import type { DiffQuery } from '@farhand/protocol';
import { capture } from '../checkpoints/capture.ts';
import type { Comparison } from '../checkpoints/list-changes.ts';
import { findStart } from '../checkpoints/session-start.ts';
import { asCheckpoint, type CheckpointStore } from '../checkpoints/store.ts';
import { checkpointAfter, checkpointBefore, requireTurn } from '../checkpoints/turn-records.ts';
import { isAncestor } from '../git/base-branch.ts';
import type { Git } from '../git/git.ts';
import { mergeTrees } from '../git/merge-commit.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import { listRepos } from '../workspaces/repos.ts';
import { worktreeAround } from '../workspaces/worktree-records.ts';
import { baseOf } from './base.ts';

/** What one view of the changes compares. */
export interface View extends Comparison {
  /** The commit compared with, or that was checked out at the checkpoint compared with. */
  base: string | null;
  /** When the checkpoint compared with was taken, if it is the session's first. */
  takenAt?: number;
  /** What it should compare with is no longer known, so it compares with the last commit. */
  startUnknown?: boolean;
  /** It compares with the commit that the session started on, for want of a checkpoint from then. */
  noStartCheckpoint?: boolean;
}

async function againstCommit(store: CheckpointStore, commit: string | undefined): Promise<View> {
  const from = asCheckpoint(commit ?? (await store.git.empty('tree')));
  return { store, from, to: await capture(store), base: commit ?? null };
}

export async function viewUncommitted(store: CheckpointStore): Promise<View> {
  return againstCommit(store, await store.git.commitOf('HEAD'));
}

export async function viewTurn(store: CheckpointStore, turnId: string): Promise<View> {
  const turn = requireTurn(store, turnId);
  return { store, from: await checkpointBefore(store, turn), to: await checkpointAfter(store, turn), base: null };
}

/** The newest commits that a worktree shares with its base. Without a base of its own, also with where it `startedAt`. */
async function forkPoints(home: string, git: Git, startedAt: string | undefined): Promise<string[]> {
  const base = await baseOf(home, git);
  const hasOwnBase = worktreeAround(home, git.folder)?.base !== undefined;
  const start = !hasOwnBase && startedAt && (await isAncestor(git, startedAt, 'HEAD')) ? startedAt : undefined;
  // On the base branch itself, its local commits are the work.
  const isOnBase = base?.name === (await git.find('branch', '--show-current'));
  const others = [isOnBase ? undefined : base?.local, base?.upstream?.commit, start].flatMap((commit) => commit ?? []);
  // The files already hold what a merge under way brings.
  const own = ['HEAD', ...((await git.commitOf('MERGE_HEAD')) ? ['MERGE_HEAD'] : [])];
  const found = await Promise.all(others.map((other) => git.find('merge-base', '--all', other, ...own)));
  const shared = [...new Set(found.flatMap((lines) => lines?.split('\n') ?? []))];
  return shared.length > 1 ? (await git.text(['merge-base', '--independent', ...shared])).split('\n') : shared;
}

/** There are two where it has taken in both the local base and the remote's, which have parted. Neither is its own work. */
async function againstFork(store: CheckpointStore, first: string, second: string | undefined): Promise<View> {
  const view = await againstCommit(store, first);
  const both = second && (await mergeTrees(store.git, first, second));
  return both && both.conflicts.length === 0 ? { ...view, from: asCheckpoint(both.tree) } : view;
}

/** In a worktree, all since it left its base branch. In the repo's own folder, all since the session began. */
export async function viewAll(registry: SessionRegistry, sessionId: string, store: CheckpointStore): Promise<View> {
  const { home } = registry.machine;
  const { git } = store;
  const session = registry.find(sessionId);
  const place = session?.place();
  const commit = place?.base && (await git.commitOf(place.base));
  // An engine may make a worktree of its own, and a repo may itself be one.
  const isEnginesOwn =
    /\/worktrees\/[^/]+$/.test(place?.gitDir ?? '') && !listRepos(home).some(({ path }) => path === git.folder);
  const [fork, otherFork] = isEnginesOwn || worktreeAround(home, git.folder) ? await forkPoints(home, git, commit) : [];
  if (fork) return againstFork(store, fork, otherFork);

  const start = findStart(home, sessionId);
  const from = start?.folder === git.folder && (await store.find(start.id));
  if (from) return { store, from, to: await capture(store), base: commit ?? null, takenAt: start.at };
  // A record with no base is of a session that started before the first commit.
  if (place && (commit || place.base === undefined))
    return { ...(await againstCommit(store, commit)), noStartCheckpoint: true };
  return { ...(await viewUncommitted(store)), startUnknown: true };
}

/** The view that a query names. */
export function findView(
  registry: SessionRegistry,
  store: CheckpointStore,
  { sessionId, turn, scope }: Pick<DiffQuery, 'turn' | 'scope'> & { sessionId: string },
): Promise<View> {
  if (turn) return viewTurn(store, turn);
  return scope === 'uncommitted' ? viewUncommitted(store) : viewAll(registry, sessionId, store);
}
