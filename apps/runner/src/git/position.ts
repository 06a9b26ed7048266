import { existsSync } from 'node:fs';
import { join } from 'node:path';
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

/** A rebase comes first, since it picks and merges as it goes. */
const SIGNS = [
  ['rebase-merge', 'rebase'],
  ['rebase-apply', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['REVERT_HEAD', 'revert'],
] as const;

/** What git has begun in this checkout, and not finished. */
export async function underWayIn(git: Git): Promise<Diff['underWay']> {
  return underWayAt(await git.text(['rev-parse', '--absolute-git-dir']));
}

export function underWayAt(gitDir: string): Diff['underWay'] {
  return SIGNS.find(([file]) => existsSync(join(gitDir, file)))?.[1] ?? null;
}
