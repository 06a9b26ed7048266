import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../git/git.ts';
import { ifPresent } from '../os/files.ts';
import { linesOf } from './worktree-git.ts';

/** How many unpushed commits are searched for the submodule commits that they record. */
const MAX_SEARCHED_COMMITS = 500;

/** The repositories under a git folder's `modules`, by their paths from that git folder. Their files may be gone. */
export function moduleRepositories(gitDir: string, below: string = 'modules'): string[] {
  const folder = join(gitDir, below);
  if (existsSync(join(folder, 'HEAD')) && existsSync(join(folder, 'objects')))
    return [below, ...moduleRepositories(gitDir, join(below, 'modules'))];
  const entries = ifPresent(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.flatMap((entry) => (entry.isDirectory() ? moduleRepositories(gitDir, join(below, entry.name)) : []));
}

/** The submodule commits that unpushed work refers to. A submodule may have moved on, and left one on no branch. */
export async function recordedSubmoduleCommits(git: Git): Promise<string[]> {
  const range = [`--max-count=${MAX_SEARCHED_COMMITS}`, 'HEAD', '--branches', '--not', '--remotes', '--'];
  const input = await git.run(['rev-list', ...range]);
  const changes = await git.text(['diff-tree', '--stdin', '-r', '--root', '--ignore-submodules=none'], { input });
  return [...changes.matchAll(/^:\d+ 160000 \w+ (\w+)/gm)].flatMap(([, commit]) => commit ?? []);
}

/** The commits of the repository `ours` that are on none of its remotes, and that the repository `theirs` lacks. */
export async function onlyCopies(git: Git, ours: string, theirs: string, recorded: string[]): Promise<string[]> {
  // A submodule's settings name its folder, which need not exist.
  const inRepository = (gitDir: string): string[] => [`--git-dir=${gitDir}`, '--work-tree=.'];
  const listing = ['rev-list', '--ignore-missing', '--stdin', '--all', '--not', '--remotes', '--'];
  const input = recorded.map((commit) => `${commit}\n`).join('');
  const unpushed = linesOf(await git.text([...inRepository(ours), ...listing], { input }));
  if (unpushed.length === 0 || !existsSync(theirs)) return unpushed;
  const found = await git.text([...inRepository(theirs), 'cat-file', '--batch-check'], { input: unpushed.join('\n') });
  return linesOf(found).flatMap((line) => line.match(/^(\w+) missing$/)?.[1] ?? []);
}
