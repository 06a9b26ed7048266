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

const recent = new Recent<{ paths: string[]; folded: string[] }>();

async function isInside(folder: string, path: string): Promise<boolean> {
  const real = await realpath(join(folder, path)).catch(unlessUnreadable);
  return real?.startsWith(join(folder, sep)) ?? false;
}

/** As Markdown code, which every model reads and no agent acts on. */
function asCode(path: string): string {
  const longest = Math.max(0, ...(path.match(/`+/g) ?? []).map((run) => run.length));
  const [fence, pad] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
  return fence + pad + path + pad + fence;
}

/** Git's folder is a real path. */
export async function completeFile(
  git: Git,
  { mention }: Pick<Engine, 'mention'>,
  typed: string,
): Promise<Completions> {
  const { paths, folded } = await recent.get(git.folder, async () => {
    const paths = await listFiles(git);
    return { paths, folded: paths.map(fold) };
  });
  const best = (await rankPaths(folded, fold(typed.replace(/^\.\//, '')), MAX_CHECKED)).flatMap(
    (at) => paths[at] ?? [],
  );
  const inside = await Promise.all(best.map((path) => isInside(git.folder, path)));
  const names = best.filter((_, index) => inside[index]);
  return {
    items: names.slice(0, MAX_ITEMS).map((name) => ({ name, text: mention?.(name, git.folder) ?? asCode(name) })),
    more: names.length > MAX_ITEMS || best.length === MAX_CHECKED,
  };
}
