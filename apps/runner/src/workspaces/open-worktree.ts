import { existsSync, mkdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Failure } from '@farhand/protocol';
import { explainRefusal, Git, GitRefusal, WRITE_LIMIT_MS } from '../git/git.ts';
import type { Environment } from '../os/child.ts';
import type { Machine } from '../state/machine.ts';
import { requireRepo } from './repos.ts';
import { findWorktree, formerWorktreePath, newWorktreePath, saveWorktree } from './worktree-records.ts';

export interface OpenWorktree {
  /** The repo's folder in it, which is not its top if the repo is part of a larger checkout. */
  cwd: string;
  /** It was checked out just now, and so is not set up. */
  isNew: boolean;
}

/** Its messages are in English, since `prefixOf` reads one. It takes no lock that could hold up an agent's own git. */
export function worktreeGit(folder: string, env: Environment): Git {
  return new Git(folder, { ...env, LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0' }, WRITE_LIMIT_MS);
}

/** The path from the top of the repo's checkout down to the repo. */
function prefixOf(git: Git): Promise<string> {
  return git.text(['rev-parse', '--show-prefix']).catch((error: unknown) => {
    if (!(error instanceof GitRefusal)) throw error;
    const cause = error.message.includes('not a git repository')
      ? 'is not a git checkout'
      : `is closed to git (${error.message.replace(/\s+/g, ' ')})`;
    throw new Failure('conflict', `${git.folder} ${cause}, so it can have no worktree. Start in the folder itself.`);
  });
}

/** Fails, naming the cause, unless a worktree could be made on this new branch. */
export async function checkWorktree({ home, env }: Machine, repoPath: string, branch: string): Promise<void> {
  const git = worktreeGit(requireRepo(home, repoPath).path, env);
  if (!(await git.find('rev-parse', '--verify', '--quiet', `HEAD:${await prefixOf(git)}`))) {
    throw new Failure(
      'conflict',
      `${repoPath} has no commits yet, and a worktree starts from one. Commit, or start in the folder itself.`,
    );
  }
  const branches = (await git.text(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'])).split('\n');
  // Refs are files, and on macOS their names are one in any letter case.
  const wanted = `${branch.toLowerCase()}/`;
  const clash = branches.find((other) => {
    const taken = `${other.toLowerCase()}/`;
    return taken.startsWith(wanted) || wanted.startsWith(taken);
  });
  if (clash) {
    const also = clash === branch ? '' : `, and git cannot keep ${branch} beside it`;
    throw new Failure('conflict', `The branch ${clash} already exists${also}. Choose another name.`);
  }
  const path = findWorktree(home, repoPath, branch)?.path;
  if (path && existsSync(path))
    throw new Failure('conflict', `There is a worktree at ${path} already. Choose another name.`);
}

/** Makes a worktree, or finds the one of an earlier session. One that was removed is checked out again from its branch. */
export async function openWorktree(
  machine: Machine,
  repoPath: string,
  { branch, create }: { branch: string; create: boolean },
): Promise<OpenWorktree> {
  if (create) await checkWorktree(machine, repoPath, branch);
  const git = worktreeGit(repoPath, machine.env);
  const known = findWorktree(machine.home, repoPath, branch);
  const path = known?.path ?? (create ? newWorktreePath : formerWorktreePath)(machine.home, repoPath, branch);
  const cwd = resolve(path, await prefixOf(git));
  if (existsSync(path)) return { cwd, isNew: false };

  if (!create && !(await git.commitOf(`refs/heads/${branch}`))) {
    throw new Failure('conflict', `Its worktree and its branch, ${branch}, are both gone. Start a new session.`);
  }
  saveWorktree(machine.home, { ...known, repoPath, branch, path });
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // Git still lists a worktree whose folder was deleted by hand. With none such, this fails and changes nothing.
  await git.find('worktree', 'remove', path);
  const what = create ? ['--no-track', '-b', branch, path, 'HEAD'] : [path, branch];
  await git.run(['worktree', 'add', '--quiet', ...what]).catch(explainRefusal(`No worktree was made for ${repoPath}.`));
  return { cwd, isNew: true };
}

/** Removes a worktree whose session never started, so that its name can be tried again. Git keeps any work. */
export async function abandonWorktree({ home, env }: Machine, repoPath: string, branch: string): Promise<void> {
  const git = worktreeGit(repoPath, env);
  const path = findWorktree(home, repoPath, branch)?.path;
  if (!path) return;
  const removed = await git.find('-c', 'status.showUntrackedFiles=all', 'worktree', 'remove', path);
  if (removed !== undefined) await git.find('branch', '--delete', branch);
}
