import { type Conversation, Failure, type Repo } from '@farhand/protocol';
import type { Client } from './client.ts';
import { requireName } from './target.ts';

export async function findConversation(client: Client, repo: Repo, prefix: string): Promise<Conversation> {
  requireName(prefix, 'conversation');
  const all = await client.list('GET /v1/repos/{id}/conversations', { id: repo.id });
  const [match, another] = all.filter(({ id }) => id.toLowerCase().startsWith(prefix.trim().toLowerCase()));
  if (!match)
    throw new Failure('not_found', `${repo.name} has no conversation ${prefix}. \`farhand conversations\` lists them.`);
  if (another) throw new Failure('ambiguous', `Several conversations start with ${prefix}. Give more of the id.`);
  return match;
}
