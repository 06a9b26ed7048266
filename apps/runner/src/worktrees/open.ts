import { existsSync, mkdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Failure } from '@farhand/protocol';
import { requireRepo } from '../repos/registry.ts';
import type { Machine } from '../sessions/launch.ts';
import { Git } from './git.ts';
import { worktreePath } from './place.ts';

export interface OpenWorktree {
  /** The repo's folder in it, which is not its top if the repo is part of a larger checkout. */
  cwd: string;
  /** It was checked out just now, and so is not set up. */
  isNew: boolean;
}

/** The way from the top of the repo's checkout down to the repo. */
async function prefixOf(git: Git, repoPath: string): Promise<string> {
  const { ok, output, complaint } = await git.run('rev-parse', '--show-prefix');
  if (ok) return output;
  const cause = complaint.includes('not a git repository')
    ? 'is not a git checkout'
    : `is closed to git (${complaint})`;
  throw new Failure('conflict', `${repoPath} ${cause}, so it can have no worktree. Start in the folder itself.`);
}

/** Fails, naming the cause, unless a worktree could be made on this new branch. */
export async function checkWorktree({ home, env }: Machine, repoPath: string, branch: string): Promise<void> {
  const git = new Git(requireRepo(home, repoPath).path, env);
  if (!(await git.has(`HEAD:${await prefixOf(git, repoPath)}`))) {
    throw new Failure(
      'conflict',
      `${repoPath} has no commits yet, and a worktree starts from one. Commit, or start in the folder itself.`,
    );
  }
  const branches = (await git.must('for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads')).split('\n');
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
  const path = worktreePath(home, repoPath, branch);
  if (existsSync(path)) throw new Failure('conflict', `There is a worktree at ${path} already. Choose another name.`);
}

/** Makes a worktree, or finds the one of an earlier session. One that was removed is checked out again from its branch. */
export async function openWorktree(
  machine: Machine,
  repoPath: string,
  { branch, create }: { branch: string; create: boolean },
): Promise<OpenWorktree> {
  if (create) await checkWorktree(machine, repoPath, branch);
  const git = new Git(repoPath, machine.env);
  const path = worktreePath(machine.home, repoPath, branch);
  const cwd = resolve(path, await prefixOf(git, repoPath));
  if (existsSync(path)) return { cwd, isNew: false };

  if (!create && !(await git.has(`refs/heads/${branch}`))) {
    throw new Failure('conflict', `Its worktree and its branch, ${branch}, are both gone. Start a new session.`);
  }
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // Git still lists a worktree whose folder was deleted by hand. With none such, this fails and changes nothing.
  await git.run('worktree', 'remove', path);
  await git.must(
    'worktree',
    'add',
    '--quiet',
    ...(create ? ['--no-track', '-b', branch, path, 'HEAD'] : [path, branch]),
  );
  return { cwd, isNew: true };
}

/** Takes back a worktree whose session never started, so that its name can be tried again. Git keeps any work. */
export async function abandonWorktree({ home, env }: Machine, repoPath: string, branch: string): Promise<void> {
  const git = new Git(repoPath, env);
  const { ok } = await git.run(
    '-c',
    'status.showUntrackedFiles=all',
    'worktree',
    'remove',
    worktreePath(home, repoPath, branch),
  );
  if (ok) await git.run('branch', '--delete', branch);
}
