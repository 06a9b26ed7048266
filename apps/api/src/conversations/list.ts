import { sessions } from '@farhand/db';
import { type Conversation, Failure } from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import { type MemberContext, transact } from '../platform/context.ts';
import { type PlacedRepo, requireDrivable } from '../repos/find.ts';
import { requireOnline } from '../runners/connectivity.ts';
import { visibleTo } from '../sessions/find.ts';

/** The runner opens the top of every transcript on its machine. */
export const LISTING_DEADLINE_MS = 30_000;

/** Asked of the machine each time, and never stored. */
export async function listConversations(ctx: MemberContext, repo: PlacedRepo): Promise<Conversation[]> {
  await requireOnline(ctx, requireDrivable(ctx, repo).runnerId);
  return (await ctx.links.ask(repo.runnerId, 'conversations.list', { repoPath: repo.path }, LISTING_DEADLINE_MS)).items;
}

export async function findConversation(ctx: MemberContext, repo: PlacedRepo, id: string): Promise<Conversation> {
  const found = (await listConversations(ctx, repo)).find((conversation) => conversation.id === id);
  if (found) return found;
  const causes = 'its transcript was deleted, it never had a prompt, or it belongs to another folder';
  throw new Failure(
    'not_found',
    `${repo.name} has no conversation ${id}: ${causes}. List its conversations to pick one.`,
  );
}

export async function engineOf(ctx: MemberContext, repo: PlacedRepo, conversationId: string): Promise<string> {
  const [earlier] = await transact(ctx, (tx) =>
    tx
      .select()
      .from(sessions)
      .where(and(eq(sessions.repoId, repo.id), eq(sessions.conversationId, conversationId), visibleTo(ctx)))
      .limit(1),
  );
  return (earlier ?? (await findConversation(ctx, repo, conversationId))).engine;
}
