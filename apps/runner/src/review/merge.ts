import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, type Merged, type MergeIntoBase, someOf, type UpdateFromBase } from '@farhand/protocol';
import { type CheckpointStore, readJson } from '../checkpoints/store.ts';
import { isAncestor } from '../git/base-branch.ts';
import { followSubmodules } from '../git/follow-submodules.ts';
import { explainRefusal, type Git } from '../git/git.ts';
import { commitMerge, countCommits, mergeTrees } from '../git/merge-commit.ts';
import { checkoutOf, fastForwardBranch, fastForwardCheckout } from '../git/move-branch.ts';
import { requireUnmoved } from '../git/position.ts';
import { underWayIn } from '../git/under-way.ts';
import { replaceFile } from '../os/files.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import { whileAgentsAreIdle } from './quiet-folder.ts';
import { countAhead, countLeftBehind, findSides, type Sides } from './standing.ts';

const NOT_DONE = 'Nothing was merged.';
const MAX_NAMED = 50;

/** Written before a branch moves. If the branch then has that commit, the request was done. */
interface Receipt {
  revision: string;
  merged: Merged;
}

const receiptFile = (store: CheckpointStore, id: string): string => join(store.path, 'merges', `${id}.json`);

export async function mergedEarlier(store: CheckpointStore, id: string): Promise<Merged | undefined> {
  const receipt = readJson<Receipt>(receiptFile(store, id));
  return receipt && (await isAncestor(store.ownGit, receipt.merged.commit, receipt.revision))
    ? receipt.merged
    : undefined;
}

async function requireNothingUnderWay(git: Git): Promise<void> {
  const underWay = await underWayIn(git);
  if (underWay)
    throw new Failure('conflict', `${NOT_DONE} A ${underWay} is under way in ${git.folder}. Finish or abort it first.`);
}

async function sidesAsShown(home: string, git: Git, { shown }: UpdateFromBase): Promise<Sides> {
  await requireNothingUnderWay(git);
  const sides = await findSides(home, git);
  if (shown) requireUnmoved(shown, sides, NOT_DONE);
  if (shown && shown.base !== sides.base.name)
    throw new Failure('conflict', `${NOT_DONE} The base is now ${sides.base.name}. Look at it again.`);
  if (!shown && sides.goneBase) {
    const remedy = `To use ${sides.base.name} in its place, send the standing as \`shown\`.`;
    throw new Failure('conflict', `${NOT_DONE} The base, ${sides.goneBase}, no longer exists. ${remedy}`);
  }
  return sides;
}

/** A commit that has both, made without touching any checkout. */
async function combine(
  git: Git,
  sides: Sides,
  ours: string,
  theirs: string,
  message: string,
  always = false,
): Promise<string> {
  if (await isAncestor(git, theirs, ours)) return ours;
  if (!always && (await isAncestor(git, ours, theirs))) return theirs;
  const { tree, conflicts } = await mergeTrees(git, ours, theirs);
  if (conflicts.length === 0) return commitMerge(git, tree, [ours, theirs], message);
  const both = `${sides.branch ?? 'This checkout'} and ${sides.base.name}`;
  throw new Failure('conflict', `${NOT_DONE} ${both} conflict in ${someOf(conflicts, MAX_NAMED)}.`);
}

type Moved = Pick<Merged, 'submodulesBehind'>;

/** A request that was refused keeps no receipt, or its repeat would take another request's merge for its own. */
async function moveWithReceipt(
  store: CheckpointStore,
  id: string,
  { revision, merged }: Receipt,
  move: () => Promise<Moved>,
): Promise<Merged> {
  const file = receiptFile(store, id);
  replaceFile(file, JSON.stringify({ revision, merged }));
  const moved = await move().catch(async (error: unknown) => {
    if (!(await mergedEarlier(store, id))) rmSync(file, { force: true });
    throw error;
  });
  const whole = { ...merged, ...moved };
  if (moved.submodulesBehind) replaceFile(file, JSON.stringify({ revision, merged: whole }));
  return whole;
}

async function moveCheckout(git: Git, branch: string | null, commit: string, reason: string): Promise<Moved> {
  const before = await git.text(['rev-parse', 'HEAD']);
  await fastForwardCheckout(git, branch, commit, reason);
  const submodulesBehind = await followSubmodules(git, before, commit);
  return submodulesBehind.length > 0 ? { submodulesBehind } : {};
}

async function update(registry: SessionRegistry, store: CheckpointStore, request: UpdateFromBase): Promise<Merged> {
  const git = store.ownGit;
  const sides = await sidesAsShown(registry.machine.home, git, request);
  const { base, tips, head, branch, notFetched } = sides;
  return whileAgentsAreIdle(registry, git, NOT_DONE, async () => {
    let commit = head;
    for (const tip of tips)
      commit = await combine(git, sides, commit, tip, `Merge branch '${base.name}' into ${branch ?? 'HEAD'}`);
    const merged = { base: base.name, branch, notFetched, commit, commits: await countCommits(git, tips, [head]) };
    const receipt = { revision: branch ? `refs/heads/${branch}` : 'HEAD', merged };
    return moveWithReceipt(store, request.id, receipt, async () =>
      commit === head ? {} : moveCheckout(git, branch, commit, `merge ${base.name}`),
    );
  });
}

/** Where the base is checked out, its files move with it. */
async function moveBase(registry: SessionRegistry, git: Git, { base, branch }: Sides, commit: string): Promise<Moved> {
  const reason = `merge ${branch ?? commit}`;
  const folder = await checkoutOf(git, base.name);
  if (!folder) return fastForwardBranch(git, base.name, commit, reason).then(() => ({}));
  const there = git.inside(folder);
  await requireNothingUnderWay(there);
  return whileAgentsAreIdle(registry, there, NOT_DONE, () => moveCheckout(there, base.name, commit, reason)).catch(
    explainRefusal(`${NOT_DONE} ${base.name} is checked out in ${folder}, and the work there was left as it is.`),
  );
}

async function merge(registry: SessionRegistry, store: CheckpointStore, request: MergeIntoBase): Promise<Merged> {
  const git = store.ownGit;
  const sides = await sidesAsShown(registry.machine.home, git, request);
  const { base, tips, head, branch, notFetched } = sides;
  if (branch === base.name)
    throw new Failure('conflict', `${NOT_DONE} This folder is on ${base.name} itself. Push to share its commits.`);
  const commits = await countAhead(git, sides);
  if (commits === 0 && (await countLeftBehind(store, head)) > 0)
    throw new Failure(
      'conflict',
      `${NOT_DONE} ${base.name} has every commit of this branch. Commit the changes first.`,
    );

  // The local branch, or the remote's if that is only further on.
  const onto = tips.at(-1) ?? head;
  const message = request.message ?? `Merge ${branch ? `branch '${branch}'` : `commit '${head}'`} into ${base.name}`;
  const always = (await git.find('config', '--type=bool', 'merge.ff')) === 'false';
  const commit = commits === 0 ? onto : await combine(git, sides, onto, head, message, always);
  const merged = { base: base.name, branch, notFetched, commit, commits };
  return moveWithReceipt(store, request.id, { revision: `refs/heads/${base.name}`, merged }, async () =>
    commits === 0 ? {} : moveBase(registry, git, sides, commit),
  );
}

/** Brings the base branch in with a merge, so that no commit is rewritten. A conflict changes nothing. */
export async function updateFromBase(
  registry: SessionRegistry,
  store: CheckpointStore,
  request: UpdateFromBase,
): Promise<Merged> {
  return (await mergedEarlier(store, request.id)) ?? update(registry, store, request).catch(explainRefusal(NOT_DONE));
}

/** Moves the base branch on this machine, and pushes nothing. A conflict changes nothing. */
export async function mergeIntoBase(
  registry: SessionRegistry,
  store: CheckpointStore,
  request: MergeIntoBase,
): Promise<Merged> {
  return (await mergedEarlier(store, request.id)) ?? merge(registry, store, request).catch(explainRefusal(NOT_DONE));
}
