import type { Checkpoint, CheckpointStore } from '../checkpoints/store.ts';
import type { RawName } from '../git/names.ts';
import { diffTrees } from '../git/tree-diff.ts';

/** The files that differ from the commit `head`, and so can be committed. Another checkout is not one. */
export async function uncommittedIn({ git }: CheckpointStore, head: string, now: Checkpoint): Promise<Set<RawName>> {
  const differences = await diffTrees(git, head, now.tree);
  const huge = now.leftOut.filter(({ why }) => why === 'huge');
  return new Set([...differences, ...huge].map(({ name }) => name));
}
