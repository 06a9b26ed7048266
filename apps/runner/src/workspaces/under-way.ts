import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../git/git.ts';
import { ifPresent } from '../os/files.ts';

const REBASE_FOLDERS = ['rebase-merge', 'rebase-apply'];
/** What git keeps in a checkout's git folder while each is unfinished. */
const MARKS = {
  rebase: REBASE_FOLDERS,
  merge: ['MERGE_HEAD'],
  'cherry-pick': ['CHERRY_PICK_HEAD'],
  revert: ['REVERT_HEAD'],
  'cherry-pick or revert': ['sequencer'],
  bisection: ['BISECT_LOG'],
};

export function operationUnderWay(gitDir: string): string | undefined {
  return Object.entries(MARKS).find(([, marks]) => marks.some((mark) => existsSync(join(gitDir, mark))))?.[0];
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
