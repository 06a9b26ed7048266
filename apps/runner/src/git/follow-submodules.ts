import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '@farhand/protocol';
import { FETCH, FROM_DISK } from './fetch.ts';
import { type Git, WRITE_LIMIT_MS } from './git.ts';
import { submoduleCommit } from './index-copy.ts';
import { readable } from './names.ts';
import { diffTrees } from './tree-diff.ts';
import { checkoutsOf } from './worktree-list.ts';

const FETCH_MS = 15_000;

async function succeeds(work: Promise<unknown>): Promise<boolean> {
  try {
    await work;
    return true;
  } catch (error) {
    if (error instanceof Failure) return false;
    throw error;
  }
}

/** From the same submodule in another checkout, where the commit may have been made, or else from its remote. */
async function obtain(git: Git, commit: string, siblings: string[]): Promise<void> {
  for (const source of [...siblings, 'origin']) {
    if (await git.commitOf(commit)) return;
    await succeeds(git.run([...FROM_DISK, ...FETCH, '--quiet', '--', source, commit], { limitMs: FETCH_MS }));
  }
}

/**
 * After a checkout has moved from one commit to another, moves its submodules too. Git leaves them behind, and the next
 * commit would then take them back. Returns those that stayed: they have work of their own, or the commit is not to be had.
 */
export async function followSubmodules(anyFolder: Git, from: string, to: string): Promise<string[]> {
  const git = anyFolder.inside(await anyFolder.text(['rev-parse', '--show-toplevel']));
  const checkouts = await checkoutsOf(git);
  const behind: string[] = [];
  for (const difference of await diffTrees(git, from, to)) {
    const [name, before, after] = [
      readable(difference.name),
      submoduleCommit(difference.from),
      submoduleCommit(difference.to),
    ];
    const copies = checkouts.map(({ path }) => join(path, name)).filter((folder) => existsSync(join(folder, '.git')));
    const inner = git.inside(name);
    if (!before || !after || !copies.includes(inner.folder)) continue;
    await obtain(
      inner,
      after,
      copies.filter((folder) => folder !== inner.folder),
    );
    const head = await inner.commitOf('HEAD');
    if (head === after) continue;
    const checkOut = ['checkout', '--quiet', '--detach', '--no-overwrite-ignore', after];
    const moved = head === before && (await succeeds(inner.run(checkOut, { limitMs: WRITE_LIMIT_MS })));
    behind.push(...(moved ? (await followSubmodules(inner, before, after)).map((below) => join(name, below)) : [name]));
  }
  return behind;
}
