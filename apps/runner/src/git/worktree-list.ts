import type { Git } from './git.ts';

/** Every checkout of the repository, the main one first. Git still lists one whose folder was deleted by hand. */
export async function checkoutsOf(git: Git): Promise<{ path: string; branch?: string; locked: boolean }[]> {
  const entries = (await git.text(['worktree', 'list', '--porcelain'])).split('\n\n').filter(Boolean);
  return entries.map((entry) => ({
    path: entry.match(/^worktree (.*)/)?.[1] ?? '',
    branch: entry.match(/^branch refs\/heads\/(.*)/m)?.[1],
    locked: /^locked\b/m.test(entry),
  }));
}
