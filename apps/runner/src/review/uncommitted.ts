import { type Change, uncounted } from '../checkpoints/list-changes.ts';
import type { Checkpoint, CheckpointStore } from '../checkpoints/store.ts';
import { isAncestor } from '../git/base-branch.ts';
import type { Git } from '../git/git.ts';
import { submoduleCommit } from '../git/index-copy.ts';
import { fieldsOf, type RawName, readable } from '../git/names.ts';
import { type Difference, diffTrees } from '../git/tree-diff.ts';

/** What a commit could be asked to hold. Another checkout is no part of it. */
export interface Uncommitted {
  /** The files that differ from the last commit, and the conflicts. */
  names: Set<RawName>;
  /** Git has them as unmerged, or they lack what the merge under way brought. Only a person can say that this is meant. */
  conflicts: Set<RawName>;
  /** They are as last committed, and only git's index has them otherwise. */
  onlyStaged: Change[];
  /** Submodules that lack the commit which the last commit names. To commit one would take that change back. */
  behind: Set<RawName>;
}

async function submodulesBehind(git: Git, differences: Difference[]): Promise<Set<RawName>> {
  const behind = new Set<RawName>();
  for (const { name, from, to } of differences) {
    const [recorded, checkedOut] = [submoduleCommit(from), submoduleCommit(to)];
    if (recorded && checkedOut && !(await isAncestor(git.inside(readable(name)), recorded, checkedOut)))
      behind.add(name);
  }
  return behind;
}

export async function uncommittedIn(
  { git, ownGit }: CheckpointStore,
  head: string,
  now: Checkpoint,
): Promise<Uncommitted> {
  const huge = now.leftOut.filter(({ why }) => why === 'huge');
  const differences = await diffTrees(git, head, now.tree);
  const differing = new Set([...differences, ...huge].map(({ name }) => name));
  const onlyStaged = now.staged.filter((name) => !differing.has(name));
  const conflicts = new Set([...now.unmerged, ...(now.underWay ? onlyStaged : [])]);
  return {
    names: new Set([...differing, ...conflicts]),
    conflicts,
    onlyStaged: onlyStaged.map((name) => uncounted(name, 'modified', 'staged')),
    behind: await submodulesBehind(ownGit, differences),
  };
}

/** As a list would have them, where a rename is one file. */
export async function countUncommitted(
  { git }: CheckpointStore,
  head: string,
  now: Checkpoint,
  { names }: Uncommitted,
): Promise<number> {
  if (names.size < 2) return names.size;
  const flags = ['-r', '-z', '--name-only', '--find-renames', '--diff-filter=R', '--relative'];
  return (
    names.size -
    fieldsOf(await git.run(['-c', 'core.fsmonitor=false', 'diff-tree', ...flags, head, now.tree, '--'])).length
  );
}
