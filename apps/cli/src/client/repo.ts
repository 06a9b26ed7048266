import { Failure, pickRepo, type Repo, repoLabel } from '@farhand/protocol';
import { readPairing } from '@farhand/runner/state';
import { openHome } from '../home.ts';
import type { Client } from './client.ts';
import { requireName } from './target.ts';

export const REPO_HELP = 'a repo by name, id or name@machine (default: the one that you are in, or the only one)';

/** This machine's innermost repo around the current folder, if there is one. */
export async function repoHere(repos: Repo[]): Promise<Repo | undefined> {
  const { owningRepo } = await import('@farhand/runner/folders');
  const home = openHome();
  const local = owningRepo(home, process.cwd());
  if (!local) return undefined;
  const runnerId = readPairing(home)?.runnerId;
  const listed = repos.find((repo) => repo.runnerId === runnerId && repo.path === local.path);
  if (listed) return listed;
  const remedy = 'Start the runner with `farhand runner`, or name another repo.';
  throw new Failure('repo_not_found', `You are in ${local.name}, which the server has not heard of yet. ${remedy}`);
}

/** Outside this machine's repos, any repo could be meant. */
async function defaultRepos(repos: Repo[]): Promise<Repo[]> {
  const here = await repoHere(repos);
  if (here) return [here];
  const lookalike = repos.find(({ path }) => `${process.cwd()}/`.startsWith(`${path}/`));
  if (!lookalike) return repos;
  const remedy = 'Name that one, or add this folder with `farhand repo add PATH`.';
  throw new Failure(
    'repo_not_found',
    `This folder is in no repo here, though ${repoLabel(lookalike)} has its path. ${remedy}`,
  );
}

export async function findRepo(client: Client, name: string | undefined): Promise<Repo> {
  if (name !== undefined) requireName(name, 'repo');
  const repos = await client.list('GET /v1/repos');
  return pickRepo(name === undefined ? await defaultRepos(repos) : repos, name);
}
