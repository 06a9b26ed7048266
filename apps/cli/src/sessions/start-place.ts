import { Failure, type Repo, type StartSession } from '@farhand/protocol';
import type { Client } from '../client/client.ts';
import { findRepo } from '../client/repo.ts';
import { findSession } from '../client/target.ts';
import { openHome } from '../home.ts';

export type PlaceOptions = Pick<StartSession, 'base' | 'checkout' | 'beside'> & {
  repo?: string;
  worktree?: boolean;
  branch?: string;
};
type Place = Pick<StartSession, 'worktree' | 'base' | 'checkout' | 'inWorktree' | 'beside'>;

/** Where `farhand start` starts. With nothing named, a worktree that the command is run in means that worktree. */
export async function placeToStart(client: Client, options: PlaceOptions): Promise<{ repo: Repo; place: Place }> {
  const { base, checkout } = options;
  if (options.beside !== undefined) {
    const { id, repoId, repoName } = await findSession(client, options.beside, { forFolder: true });
    const repo = await findRepo(client, options.repo ?? repoId);
    if (repo.id !== repoId) throw new Failure('invalid_request', `That session is in ${repoName}. Leave out --repo.`);
    return { repo, place: { beside: id } };
  }
  const repo = await findRepo(client, options.repo);
  const worktree = options.branch ?? options.worktree;
  if (worktree !== undefined || checkout !== undefined) return { repo, place: { worktree, checkout, base } };
  if (base !== undefined)
    throw new Failure('invalid_request', '--base is the branch that a new worktree starts from. Add --worktree.');
  if (options.repo !== undefined) return { repo, place: {} };
  const { worktreeAround } = await import('@farhand/runner/folders');
  const here = worktreeAround(openHome(), process.cwd());
  if (here?.repoPath === repo.path) return { repo, place: { inWorktree: here.path } };
  if (here && !repo.path.startsWith(here.path)) {
    const cause = `You are in a worktree of ${here.repoPath}, which is no longer a repo here`;
    throw new Failure('repo_not_found', `${cause}. Add it with \`farhand repo add\`, or name a repo with --repo.`);
  }
  return { repo, place: {} };
}
