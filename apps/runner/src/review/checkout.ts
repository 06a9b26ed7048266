import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, type SessionFolder } from '@farhand/protocol';
import { Git, GitRefusal } from '../git/git.ts';
import { containsPath } from '../os/paths.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import { followMove } from '../workspaces/follow-move.ts';
import { listRepos } from '../workspaces/repos.ts';
import { worktreeAround } from '../workspaces/worktree-records.ts';

export interface Checkout {
  /** In the folder under review, which may lie below the top. Nothing outside that folder is shown or committed. */
  git: Git;
  top: string;
}

const topOf = (git: Git): Promise<string> => git.text(['rev-parse', '--show-toplevel']);
const repositoryOf = (git: Git): Promise<string | undefined> =>
  git.find('rev-parse', '--path-format=absolute', '--git-common-dir');

export class NotACheckout extends Failure {
  constructor(folder: string, { message }: GitRefusal) {
    const outcome = `${folder} is not a git checkout, so it has no changes to show and no checkpoints. Run \`git init\` there.`;
    super('conflict', `${outcome} Git said:\n${message}`);
  }
}

export interface AllowedFolder {
  /** In the real path of the folder. */
  git: Git;
  /** The same as the session spells it. */
  named: string;
  /** In the repo's own folder, if that is still a repo here. */
  repo: Git | undefined;
}

/** The folder that a session is in now, if the server may name it. It need not be a git checkout. */
export async function findAllowedFolder(
  registry: SessionRegistry,
  { sessionId, repoPath, cwd }: SessionFolder,
): Promise<AllowedFolder> {
  const { home, env } = registry.machine;
  const session = registry.find(sessionId);
  const record = session?.record;
  const named = session?.place().cwd ?? followMove(home, cwd, { repoPath });
  const repo = listRepos(home).some(({ path }) => path === repoPath) ? new Git(repoPath, env) : undefined;
  if (!record && !repo)
    throw new Failure('repo_not_found', `${repoPath} is no longer a repo there. Add it with \`farhand repo add\`.`);
  if (!existsSync(named))
    throw new Failure('conflict', `The session's folder, ${named}, is gone. What it committed is still on its branch.`);

  const git = new Git(realpathSync.native(named), env);
  const inRepo = repo !== undefined && containsPath(repoPath, git.folder);
  if (!inRepo && !(record && containsPath(record.cwd, named))) {
    // The server may name only a worktree that Farhand made. An engine may have moved to any.
    const repository = (record || worktreeAround(home, git.folder)) && (await repositoryOf(git));
    if (!repository || repository !== (repo && (await repositoryOf(repo))))
      throw new Failure('forbidden', `${named} is neither in the repo at ${repoPath} nor a worktree of it.`);
  }
  return { git, named, repo };
}

/** The git checkout that a session works in. */
export async function findCheckout(registry: SessionRegistry, folder: SessionFolder): Promise<Checkout> {
  return checkoutAround(registry.machine.home, await findAllowedFolder(registry, folder));
}

export async function checkoutAround(home: string, { git, named, repo }: AllowedFolder): Promise<Checkout> {
  const top = await topOf(git).catch((error: unknown) => {
    throw error instanceof GitRefusal ? new NotACheckout(named, error) : error;
  });
  // A session that was started further down may have changed any of the repo's files.
  if (repo && containsPath(repo.folder, git.folder) && containsPath(top, repo.folder)) return { git: repo, top };
  const isBelowTop = git.folder !== top && worktreeAround(home, git.folder)?.path === top;
  const prefix = isBelowTop ? await repo?.find('rev-parse', '--show-prefix') : undefined;
  const whole = prefix === undefined ? git : git.inside(join(top, prefix));
  return { git: containsPath(whole.folder, git.folder) ? whole : git, top };
}
