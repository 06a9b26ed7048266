import { type Diff, Failure } from '@farhand/protocol';
import type { Git } from './git.ts';

/** A checkout's commit and branch. */
export type Position = Pick<Diff, 'head' | 'branch'>;

export async function positionOf(git: Git): Promise<Position> {
  const [head, branch] = await Promise.all([git.commitOf('HEAD'), git.find('branch', '--show-current')]);
  return { head: head ?? null, branch: branch || null };
}

/** `outcome` says what is not done if it has moved. */
export function requireUnmoved(shown: Position, now: Position, outcome: string): void {
  if (shown.branch === now.branch && shown.head === now.head) return;
  const name = now.branch ?? 'a detached HEAD';
  const move =
    shown.branch === now.branch ? `The last commit on ${name} has changed` : `The checkout has moved to ${name}`;
  throw new Failure('conflict', `${outcome} ${move} since it was shown. Look at the changes again.`);
}
