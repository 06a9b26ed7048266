import { lstatSync } from 'node:fs';
import { MAX_DIFF_FILES } from '@farhand/protocol';
import { ifPresent } from '../os/files.ts';
import type { Git, GitOptions } from './git.ts';
import { withIndexCopy } from './index-copy.ts';
import { bytesOf, fieldsOf, type RawName } from './names.ts';

/** Git takes a larger file for binary, and so does not compare its lines. */
export const COMPARE_LIMIT_BYTES = 8 * 2 ** 20;
/** A larger untracked file is listed without being read. */
const READ_LIMIT_BYTES = 64 * 2 ** 20;

const SETTINGS = [
  'core.quotePath=false',
  `core.bigFileThreshold=${COMPARE_LIMIT_BYTES}`,
  'diff.autoRefreshIndex=true',
  'diff.suppressBlankEmpty=false',
].flatMap((setting) => ['-c', setting]);
/** None of the person's own programs or formats. */
const PLAIN = ['--no-ext-diff', '--no-textconv', '--no-color', '--submodule=short', '--ignore-submodules=dirty'];

/** A folder's files as they are now, with the untracked ones. */
export interface WorkingTree {
  diff(args: string[], options?: GitOptions): Promise<Buffer>;
  /** Untracked, and left out of `diff`: another checkout (its name ends in a slash), a vast file, or one of too many. */
  unread: RawName[];
}

export function sizeOf(git: Git, name: RawName): number {
  return ifPresent(() => lstatSync(Buffer.concat([Buffer.from(`${git.folder}/`), bytesOf(name)])).size) ?? 0;
}

/** Untracked files are entered in a copy of the index, so that nothing in the repository is written or locked. */
export function withWorkingTree<Value>(git: Git, use: (tree: WorkingTree) => Promise<Value>): Promise<Value> {
  return withIndexCopy(git, async (index) => {
    const [emptyFile, untracked] = await Promise.all([git.empty('blob'), index.untracked()]);
    const read = new Set(
      untracked.slice(0, MAX_DIFF_FILES).filter((name) => !name.endsWith('/') && sizeOf(git, name) <= READ_LIMIT_BYTES),
    );
    await index.put([...read].map((name) => [name, `100644 ${emptyFile}`]));
    return use({
      diff: (args, options) => index.run([...SETTINGS, 'diff', ...PLAIN, '--relative', ...args, '--'], options),
      unread: untracked.filter((name) => !read.has(name)),
    });
  });
}

/** The files that differ from the last commit. Another checkout is not one. */
export async function uncommittedIn(tree: WorkingTree, head: string): Promise<Set<RawName>> {
  const changed = fieldsOf(await tree.diff(['-z', '--name-only', '--no-renames', head]));
  return new Set([...changed, ...tree.unread.filter((name) => !name.endsWith('/'))]);
}
