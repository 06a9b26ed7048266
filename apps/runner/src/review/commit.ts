import { type CommitChanges, type Committed, Failure } from '@farhand/protocol';
import type { CheckpointStore } from '../checkpoints/store.ts';
import { commitIndex } from '../git/commit-index.ts';
import { explainRefusal, type Git, WRITE_LIMIT_MS } from '../git/git.ts';
import { withIndexCopy } from '../git/index-copy.ts';
import { type RawName, readable } from '../git/names.ts';
import { positionOf, requireUnmoved } from '../git/position.ts';
import { diffTrees } from '../git/tree-diff.ts';
import { underWayIn } from '../git/under-way.ts';
import { chooseCommit, NOT_COMMITTED, refusal } from './choose-commit.ts';

const MAX_REPORTED = 100;

/** Git writes a request's id to the reflog along with its commit, so a repeat finds it even after a crash. */
async function madeBy(git: Git, id: string): Promise<string | undefined> {
  const search = ['--walk-reflogs', `--grep-reflog=${id}`, '--max-count=1', '--no-show-signature', '--format=%H'];
  return (await git.find('log', ...search, 'HEAD', '--')) || undefined;
}

const differing = async (git: Git, from: string, to: string): Promise<RawName[]> =>
  (await diffTrees(git, from, to)).map(({ name }) => name);

async function commitSnapshot(store: CheckpointStore, request: CommitChanges): Promise<Committed> {
  const git = store.ownGit;
  const { id, message, paths, shown } = request;
  const [position, underWay] = await Promise.all([positionOf(git), underWayIn(git)]);
  if (shown) requireUnmoved(shown, position, NOT_COMMITTED);
  // A merge that keeps all of its own side still needs its commit.
  const needsFiles = underWay !== 'merge';
  if (needsFiles && paths.length === 0) throw new Failure('invalid_request', 'Choose at least one file.');
  const parent = position.head ?? (await git.empty('tree'));
  const { names, snapshot } = await chooseCommit(store, request, underWay);
  if (needsFiles && names.length === 0)
    throw new Failure('conflict', 'None of those files differs from the last commit. Look at the changes again.');

  return withIndexCopy(git, async (index) => {
    const removed = `0 ${await git.empty('blob')}`;
    await index.run(['read-tree', '--reset', '-i', parent]);
    await index.put(names.map((name) => [name, snapshot.entries.get(name) ?? removed]));
    const tree = (await index.run(['write-tree'])).toString().trim();
    // A file and a folder cannot share a name, so adding one removes the other.
    const chosen = new Set(names);
    const displaced = (await differing(git, parent, tree)).filter((name) => !chosen.has(name));
    if (displaced.length > 0) throw refusal(displaced.map(readable), 'would be deleted too. Choose that as well.');

    const at = { ...position, concludes: underWay !== null };
    const addedByHooks = await commitIndex(git, index.file, at, {
      input: message,
      env: { GIT_REFLOG_ACTION: `commit (farhand ${id})` },
      limitMs: WRITE_LIMIT_MS,
    });
    if (addedByHooks.length > 0)
      throw refusal(addedByHooks, 'would be added by a git hook. Choose that as well, or commit in a terminal.');
    const commit = (await madeBy(git, id)) ?? (await git.text(['rev-parse', 'HEAD']));
    const changedByHooks = (await differing(git, tree, commit)).slice(0, MAX_REPORTED).map(readable);
    return { commit, ...(changedByHooks.length > 0 && { changedByHooks }) };
  });
}

/**
 * Commits these files as the diff lists them, with the person's own hooks and identity. Each is read once, so what is
 * checked against `shown` is what is committed. What else is staged stays staged.
 */
export async function commitFiles(store: CheckpointStore, request: CommitChanges): Promise<Committed> {
  const earlier = await madeBy(store.ownGit, request.id);
  return earlier ? { commit: earlier } : commitSnapshot(store, request).catch(explainRefusal(NOT_COMMITTED));
}
