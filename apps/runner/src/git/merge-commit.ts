import { readFileSync, writeFileSync } from 'node:fs';
import { Failure } from '@farhand/protocol';
import { type Git, GitRefusal, WRITE_LIMIT_MS } from './git.ts';
import { withIndexCopy } from './index-copy.ts';
import { fieldsOf, readable } from './names.ts';

/** Merges two commits without a checkout. It changes no file and no branch. */
export async function mergeTrees(
  git: Git,
  ours: string,
  theirs: string,
): Promise<{ tree: string; conflicts: string[] }> {
  const flags = ['--write-tree', '-z', '--name-only', '--no-messages'];
  const output = await git.run(['merge-tree', ...flags, ours, theirs], { allowCode: 1 }).catch((error: unknown) => {
    if (!(error instanceof GitRefusal) || !error.message.includes('<base-tree>')) throw error;
    throw new Failure('conflict', 'This needs git 2.38 or later on the machine. Upgrade it, or merge in a terminal.');
  });
  const [tree, ...conflicts] = fieldsOf(output);
  if (!tree) throw new Failure('conflict', 'Git could not merge the two branches. Merge in a terminal.');
  return { tree, conflicts: conflicts.filter(Boolean).map(readable) };
}

/** Runs the hooks that `git merge` would, on that tree. They may refuse it, or change the message. */
function throughHooks(git: Git, tree: string, message: string): Promise<string> {
  return withIndexCopy(git, async ({ file, run }) => {
    const messageFile = `${file}.message`;
    const hook = (name: string, ...args: string[]): Promise<Buffer> =>
      git.run(['hook', 'run', '--ignore-missing', name, '--', ...args], {
        env: { GIT_INDEX_FILE: file, GIT_EDITOR: ':' },
        limitMs: WRITE_LIMIT_MS,
      });
    await run(['read-tree', '--reset', '-i', tree]);
    writeFileSync(messageFile, `${message.trim()}\n`);
    await hook('pre-merge-commit');
    await hook('prepare-commit-msg', messageFile, 'merge');
    await hook('commit-msg', messageFile);
    return readFileSync(messageFile, 'utf8');
  });
}

/** A commit that is on no branch yet, with the person's own hooks, identity and signature. */
export async function commitMerge(git: Git, tree: string, parents: string[], message: string): Promise<string> {
  const input = await throughHooks(git, tree, message);
  const sign = (await git.find('config', '--type=bool', 'commit.gpgSign')) === 'true' ? ['--gpg-sign'] : [];
  return git.text(['commit-tree', ...sign, ...parents.flatMap((parent) => ['-p', parent]), tree], { input });
}

/** The commits that `tips` have and `from` lacks. */
export async function countCommits(git: Git, tips: string[], from: string[], flags: string[] = []): Promise<number> {
  return Number(await git.text(['rev-list', '--count', ...flags, ...tips, '--not', ...from, '--']));
}
