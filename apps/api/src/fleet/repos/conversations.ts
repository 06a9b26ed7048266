import { type Conversation, Failure } from '@farhand/protocol';
import type { AsMember } from '../../platform/context.ts';
import type { Fleet } from '../context.ts';
import { requireOnline } from '../runners/connectivity.ts';
import { requireDrivable, type VisibleRepo } from './find.ts';

/** The runner opens the top of every transcript on its machine. */
export const LISTING_DEADLINE_MS = 30_000;

/** Asked of the machine each time, and never stored. */
export async function listConversations(ctx: AsMember<Fleet>, repo: VisibleRepo): Promise<Conversation[]> {
  await requireOnline(ctx, requireDrivable(ctx, repo).runnerId);
  return (await ctx.links.ask(repo.runnerId, 'conversations.list', { repoPath: repo.path }, LISTING_DEADLINE_MS)).items;
}

export async function findConversation(ctx: AsMember<Fleet>, repo: VisibleRepo, id: string): Promise<Conversation> {
  const found = (await listConversations(ctx, repo)).find((conversation) => conversation.id === id);
  if (found) return found;
  const causes = 'its transcript was deleted, it never had a prompt, or it belongs to another folder';
  throw new Failure(
    'not_found',
    `${repo.name} has no conversation ${id}: ${causes}. List its conversations to pick one.`,
  );
}
