import { realpath } from 'node:fs/promises';
import { join, sep } from 'node:path';
import type { Completions } from '@farhand/protocol';
import type { Engine } from '../engines/engine.ts';
import type { Git } from '../git/git.ts';
import { unlessUnreadable } from '../os/walk-folder.ts';
import { listFiles } from './list-files.ts';
import { fold, rankPaths } from './rank.ts';
import { Recent } from './recent.ts';

const MAX_ITEMS = 30;
/** Some of the best may turn out to be deleted, or to lead outside. */
const MAX_CHECKED = 4 * MAX_ITEMS;

type Listing = { paths: string[]; folded: string[] };

const recent = new Recent<Listing>();

/** As Markdown code, which every model reads and no agent acts on. */
function asCode(path: string): string {
  const longest = Math.max(0, ...(path.match(/`+/g) ?? []).map((run) => run.length));
  const [fence, pad] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
  return fence + pad + path + pad + fence;
}

/** The paths under git's folder, which is a real path. */
export function recentFiles(git: Git): Promise<Listing> {
  return recent.get(git.folder, async () => {
    const paths = await listFiles(git);
    return { paths, folded: paths.map(fold) };
  });
}

/** The paths that match best, of those that lead to a real path that is `allowed`. */
export async function bestFiles(
  git: Git,
  typed: string,
  allowed: (real: string) => boolean,
): Promise<{ names: string[]; more: boolean }> {
  const { paths, folded } = await recentFiles(git);
  const isAllowed = (index: number): boolean => allowed(join(git.folder, paths[index] as string));
  const ranked = await rankPaths(folded, fold(typed.replace(/^\.\//, '')), MAX_CHECKED, isAllowed);
  const best = ranked.flatMap((at) => paths[at] ?? []);
  const reals = await Promise.all(best.map((path) => realpath(join(git.folder, path)).catch(unlessUnreadable)));
  const names = best.filter((_, index) => reals[index] && allowed(reals[index]));
  return { names: names.slice(0, MAX_ITEMS), more: names.length > MAX_ITEMS || best.length === MAX_CHECKED };
}

/** Git's folder is a real path. */
export async function completeFile(
  git: Git,
  { mention }: Pick<Engine, 'mention'>,
  typed: string,
): Promise<Completions> {
  const { names, more } = await bestFiles(git, typed, (real) => real.startsWith(join(git.folder, sep)));
  return { items: names.map((name) => ({ name, text: mention?.(name, git.folder) ?? asCode(name) })), more };
}
