import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Diff } from '@farhand/protocol';
import { ifPresent } from '../os/files.ts';
import type { Git } from './git.ts';

const REBASE_FOLDERS = ['rebase-merge', 'rebase-apply'];
/** What git keeps in a checkout's git folder while each is unfinished. A rebase comes first, since it picks and merges as it goes. */
const MARKS = [
  ['rebase', REBASE_FOLDERS],
  ['merge', ['MERGE_HEAD']],
  ['cherry-pick', ['CHERRY_PICK_HEAD']],
  ['revert', ['REVERT_HEAD']],
] as const;
/** These leave the files and the index alone between their steps. */
const OTHER_MARKS = [
  ['cherry-pick or revert', ['sequencer']],
  ['bisection', ['BISECT_LOG']],
] as const;

function firstMarked<Name>(gitDir: string, marks: readonly (readonly [Name, readonly string[]])[]): Name | undefined {
  return marks.find(([, files]) => files.some((file) => existsSync(join(gitDir, file))))?.[0];
}

/** What git has begun to do to this checkout's files, and not finished. */
export function underWayAt(gitDir: string): Diff['underWay'] {
  return firstMarked(gitDir, MARKS) ?? null;
}

export async function underWayIn(git: Git): Promise<Diff['underWay']> {
  return underWayAt(await git.text(['rev-parse', '--absolute-git-dir']));
}

/** Anything unfinished that would be lost with the checkout. */
export function unfinishedAt(gitDir: string): string | undefined {
  return underWayAt(gitDir) ?? firstMarked(gitDir, OTHER_MARKS);
}

/** A rebase detaches HEAD until it ends. */
export function branchBeingRebased(gitDir: string): string | undefined {
  const names = REBASE_FOLDERS.map((folder) =>
    ifPresent(() => readFileSync(join(gitDir, folder, 'head-name'), 'utf8')),
  );
  return names.find(Boolean)?.match(/^refs\/heads\/(.*)/)?.[1];
}

/** The branch that a checkout is on, or returns to when its rebase ends. */
export async function workingBranch(git: Git): Promise<string | undefined> {
  const current = await git.find('branch', '--show-current');
  if (current) return current;
  const gitDir = await git.find('rev-parse', '--absolute-git-dir');
  return gitDir ? branchBeingRebased(gitDir) : undefined;
}
