import { Failure } from '@farhand/protocol';
import type { Checkpoint } from '../checkpoints/store.ts';
import { type Git, GitRefusal } from '../git/git.ts';
import { fieldsOf, type RawName } from '../git/names.ts';

/** To undo the files of a merge and then commit it would drop the other side's work, and call it merged. */
export function requireNoNewMerge(source: Checkpoint, now: Checkpoint): void {
  if (!now.underWay || (now.underWay === source.underWay && now.head === source.head)) return;
  const remedy = `Finish it, or drop it with \`git ${now.underWay} --abort\`.`;
  throw new Failure(
    'conflict',
    `Nothing was changed. A ${now.underWay} was begun since, and is still under way. ${remedy}`,
  );
}

/** The files of the commits between two checkpoints that were merged in, or were made before `startedAt`. */
export async function filesFromElsewhere(
  git: Git,
  source: Checkpoint,
  later: Checkpoint,
  startedAt: number,
): Promise<RawName[]> {
  if (!source.head || !later.head || source.head === later.head) return [];
  const format = ['--format=', '-z', '--name-only', '--no-renames', '--relative', '--no-show-signature'];
  const kinds = [
    ['--first-parent', '--merges', '--diff-merges=first-parent'],
    [`--until=@${Math.floor(startedAt / 1000) - 1} +0000`],
  ];
  try {
    const lists = await Promise.all(
      kinds.map((flags) =>
        git.run(['-c', 'core.fsmonitor=false', 'log', ...format, ...flags, `${source.head}..${later.head}`, '--']),
      ),
    );
    return lists.flatMap(fieldsOf);
  } catch (error) {
    // One of the two was rewritten long ago, and git has dropped it.
    if (error instanceof GitRefusal) return [];
    throw error;
  }
}
