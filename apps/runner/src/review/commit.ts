import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type CommitChanges, type Committed, Failure } from '@farhand/protocol';
import { explaining, type Git } from './git.ts';
import { joinFields, type RawName, readable } from './names.ts';
import { uncommittedIn, withWorkingTree } from './working-tree.ts';
import { WRITE_LIMIT_MS } from './writes.ts';

/** Not `--literal-pathspecs`, which hooks would inherit, so that their own patterns matched nothing. */
const literally = (names: RawName[]): Buffer => joinFields(names.map((name) => `:(literal)${name}`));

const pathsFrom = (file: string): string[] => [`--pathspec-from-file=${file}`, '--pathspec-file-nul'];

/** Git writes a request's id to the reflog along with its commit, so no crash can part the two. */
async function madeBy(git: Git, id: string): Promise<Committed | undefined> {
  const search = ['--walk-reflogs', `--grep-reflog=${id}`, '--max-count=1', '--no-show-signature', '--format=%H'];
  const commit = await git.find('log', ...search, 'HEAD', '--');
  return commit ? { commit } : undefined;
}

/** Commits these files as they are now, with the person's own hooks and identity. What else is staged stays staged. */
export async function commitFiles(git: Git, { id, message, paths }: CommitChanges): Promise<Committed> {
  const earlier = await madeBy(git, id);
  if (earlier) return earlier;
  const head = (await git.commitOf('HEAD')) ?? (await git.empty('tree'));
  const chosen = new Set(paths);

  await withWorkingTree(git, async (tree) => {
    const names = [...(await uncommittedIn(tree, head))].filter((name) => chosen.has(readable(name)));
    if (names.length === 0)
      throw new Failure('conflict', 'None of those files differs from the last commit. Look at the changes again.');
    const list = join(tree.scratch, 'paths');
    writeFileSync(list, literally(names));
    const untracked = tree.untracked.filter((name) => chosen.has(readable(name)) && names.includes(name));
    const forUntracked = async (...args: string[]): Promise<unknown> =>
      untracked.length > 0 && git.run([...args, ...pathsFrom('-')], { input: literally(untracked) });

    await forUntracked('add', '--intent-to-add');
    try {
      await git.run(['commit', '--only', '--quiet', '--cleanup=whitespace', '--file=-', ...pathsFrom(list)], {
        input: message,
        env: { GIT_REFLOG_ACTION: `commit (farhand ${id})` },
        limitMs: WRITE_LIMIT_MS,
      });
    } catch (error) {
      await forUntracked('reset', '--quiet');
      throw error;
    }
  }).catch(explaining('Nothing was committed.'));
  return { commit: await git.text(['rev-parse', 'HEAD']) };
}
