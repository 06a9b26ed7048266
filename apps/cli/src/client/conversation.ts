import { Conversation, Failure, Repo, Runner } from '@farhand/protocol';
import type { Client } from './client.ts';

export const REPO_HELP = 'a repo by name, id or name@machine (default: the one that you are in, or the only one)';

export async function findRepo(client: Client, name: string | undefined): Promise<Repo> {
  const [repos, runners] = await Promise.all([client.list('/v1/repos', Repo), client.list('/v1/runners', Runner)]);
  const label = (repo: Repo): string => `${repo.name}@${runners.find(({ id }) => id === repo.runnerId)?.name}`;
  const wanted = name?.trim().replace(/\/+$/, '').toLowerCase();
  const here = repos.filter(({ path }) => `${process.cwd()}/`.startsWith(`${path}/`));
  const matches = wanted
    ? repos.filter((repo) => [repo.id, repo.name, label(repo), repo.path].some((one) => one.toLowerCase() === wanted))
    : [here, repos].find((candidates) => candidates.length > 0);
  const [match, another] = matches ?? [];
  if (!match) throw new Failure('repo_not_found', `No such repo. Yours: ${repos.map(label).join(', ') || 'none'}.`);
  if (another) throw new Failure('ambiguous', `Say which repo you mean: ${matches?.map(label).join(', ')}.`);
  return match;
}

export async function findConversation(client: Client, repo: Repo, prefix: string): Promise<Conversation> {
  const all = await client.list(`/v1/repos/${repo.id}/conversations`, Conversation);
  const [match, another] = all.filter(({ id }) => id.toLowerCase().startsWith(prefix.trim().toLowerCase()));
  if (!match)
    throw new Failure('not_found', `${repo.name} has no conversation ${prefix}. \`farhand conversations\` lists them.`);
  if (another) throw new Failure('ambiguous', `Several conversations start with ${prefix}. Give more of the id.`);
  return match;
}
