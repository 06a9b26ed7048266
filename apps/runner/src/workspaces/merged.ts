import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type BaseBranch, isAncestor, tipsOf } from '../git/base-branch.ts';
import { type Git, GitRefusal } from '../git/git.ts';
import { linesOf } from './worktree-git.ts';

/** For commits that are made only to be compared. */
const NOBODY = ['-c', 'user.name=Farhand', '-c', 'user.email=farhand@localhost'];

type Ask = (...args: string[]) => Promise<string | undefined>;

/** The objects that `use` writes go to a folder that is thrown away, and not to the person's repository. */
async function withScratchObjects<Value>(git: Git, use: (ask: Ask) => Promise<Value>): Promise<Value> {
  const objects = await git.text(['rev-parse', '--path-format=absolute', '--git-path', 'objects']);
  const scratch = mkdtempSync(join(tmpdir(), 'farhand-merged-'));
  // Quoted, since a colon would part two paths.
  const env = { GIT_OBJECT_DIRECTORY: scratch, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) };
  try {
    return await use((...args) =>
      git.text(args, { env }).catch((error: unknown) => {
        if (error instanceof GitRefusal) return undefined;
        throw error;
      }),
    );
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Whether `tip` has a commit with the same patch as each one that only `head` has. */
async function hasEachPatch(ask: Ask, tip: string, head: string): Promise<boolean> {
  const lacking = await ask('rev-list', '--right-only', '--cherry-pick', '--max-count=1', `${tip}...${head}`, '--');
  return lacking === '';
}

/** A squash or a rebase gives the base the work and not the commits, and the base may have changed those lines since. */
async function hasSameWork(ask: Ask, tip: string, head: string): Promise<boolean> {
  const [merged] = linesOf(await ask('merge-tree', '--write-tree', tip, head));
  if (merged) return merged === (await ask('rev-parse', `${tip}^{tree}`));
  // The two conflict, or this git is older than 2.38 and cannot tell.
  if (await hasEachPatch(ask, tip, head)) return true;
  const fork = await ask('merge-base', tip, head);
  const squashed =
    fork && (await ask(...NOBODY, 'commit-tree', '--no-gpg-sign', '-m', '-', '-p', fork, `${head}^{tree}`));
  return !!squashed && hasEachPatch(ask, tip, squashed);
}

/** Whether the base has all that a checkout has committed, on this machine or on the remote. */
export async function isMerged(git: Git, branch: string | undefined, base: BaseBranch): Promise<boolean> {
  const head = await git.commitOf('HEAD');
  if (!head) return false;
  // Work on the base itself has landed once it is pushed.
  const tips = await tipsOf(git, branch === base.name ? { ...base, local: undefined } : base);
  for (const tip of tips) if (await isAncestor(git, head, tip)) return true;
  return withScratchObjects(git, async (ask) => {
    for (const tip of tips) if (await hasSameWork(ask, tip, head)) return true;
    return false;
  });
}
