import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '@farhand/protocol';
import { FROM_DISK } from '../git/fetch.ts';
import type { Git } from '../git/git.ts';
import { linesOf } from './worktree-git.ts';

/** Only a commit that the main checkout lacks has to come from the submodule's own remote. */
const FETCH_LIMIT_MS = 15_000;
const UPDATE = ['submodule', '--quiet', 'update', '--init', '--checkout', '--no-recommend-shallow'];

type Submodule = { name: string; path: string };

export async function declaredIn(git: Git): Promise<Submodule[]> {
  if (!existsSync(join(git.folder, '.gitmodules'))) return [];
  const settings = await git.find('config', '-z', '--file', '.gitmodules', '--get-regexp', '^submodule\\..*\\.path$');
  const declared = linesOf(settings, '\0').flatMap((setting) => {
    const [, name, path] = setting.match(/^submodule\.(.*)\.path\n(.*)$/) ?? [];
    return name && path ? { name, path } : [];
  });
  // A branch from anywhere may declare anything. Only what git itself has as a submodule is one.
  const entries = linesOf(await git.text(['ls-files', '-z', '--stage']), '\0').filter((entry) => /^160000/.test(entry));
  return declared.filter(({ path }) => entries.some((entry) => entry.slice(entry.indexOf('\t') + 1) === path));
}

/** Clones from the main checkout's copy, which needs no network and no password, and then points it at the real remote. */
async function copySubmodule(git: Git, source: Git, { name, path }: Submodule): Promise<void> {
  const literal = { GIT_LITERAL_PATHSPECS: '1' };
  const url = await source.find('config', '--get', 'remote.origin.url');
  const cloning = [...FROM_DISK, '-c', `submodule.${name}.url=${source.folder}`, ...UPDATE, '--no-fetch', '--', path];
  const wanted = await git.text(['rev-parse', `HEAD:${path}`]);
  const hasCommit = (await source.commitOf(wanted)) !== undefined;
  // Without the commit, git clones and then fails to check out.
  await (hasCommit ? git.run(cloning, { env: literal }) : git.find('--literal-pathspecs', ...cloning));
  if (!existsSync(join(git.folder, path, '.git'))) throw new Failure('conflict', 'Git did not clone it.');

  const copy = git.inside(path);
  const theirBranches = '+refs/remotes/origin/*:refs/remotes/origin/*';
  await copy.run([
    ...FROM_DISK,
    'fetch',
    '--quiet',
    '--prune',
    '--no-recurse-submodules',
    source.folder,
    theirBranches,
  ]);
  if (url) await copy.run(['config', 'remote.origin.url', url]);
  if (!hasCommit) await git.run([...UPDATE, '--force', '--', path], { env: literal, limitMs: FETCH_LIMIT_MS });
}

/**
 * Checks out, in a new worktree, the submodules that the main checkout has checked out. One that fails is left empty,
 * as git leaves them all, and the result says so.
 */
export async function checkOutSubmodules(git: Git, main: Git): Promise<string[]> {
  const notes: string[] = [];
  for (const submodule of await declaredIn(git)) {
    const [source, copy] = [main.inside(submodule.path), git.inside(submodule.path)];
    // The person's post-checkout hook may have seen to it.
    if (!existsSync(join(source.folder, '.git')) || existsSync(join(copy.folder, '.git'))) continue;
    try {
      await copySubmodule(git, source, submodule);
      notes.push(...(await checkOutSubmodules(copy, source)));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const gitDir = await copy.find('rev-parse', '--absolute-git-dir');
      const own = await git.text(['rev-parse', '--absolute-git-dir']);
      if (gitDir?.startsWith(join(own, 'modules/'))) rmSync(gitDir, { recursive: true, force: true });
      rmSync(copy.folder, { recursive: true, force: true });
      mkdirSync(copy.folder);
      const remedy = `Run \`git submodule update --init\` in ${git.folder}.`;
      notes.push(`The submodule ${submodule.path} was left empty. ${remedy} ${error.message}`);
    }
  }
  return notes;
}
