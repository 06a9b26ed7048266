import { repos, type SessionRow, sessions } from '@farhand/db';
import { type EventData, Failure } from '@farhand/protocol';
import { and, eq, type SQL } from 'drizzle-orm';
import { findConversation, LISTING_DEADLINE_MS } from '../../fleet/repos/conversations.ts';
import type { VisibleRepo } from '../../fleet/repos/find.ts';
import { audit } from '../../identity/audit.ts';
import { attempt } from '../../platform/attempt.ts';
import { transact } from '../../platform/transaction.ts';
import { createTimeline } from '../../timeline/append.ts';
import type { MemberContext, OrgContext } from '../context.ts';
import { notEnded } from '../process.ts';
import { withSession } from '../with-session.ts';
import { endSession } from './end.ts';
import { lockRepo, ownership } from './launch.ts';

function watches(...filters: SQL[]): SQL | undefined {
  return and(notEnded, eq(sessions.watching, true), ...filters);
}

/** Follows a conversation into a session that has no process. Asked again, it gives the same session's id. */
export async function watchConversation(
  ctx: MemberContext,
  repo: VisibleRepo,
  conversationId: string,
): Promise<string> {
  const { engine, title } = await findConversation(ctx, repo, conversationId);
  const watch = await transact(ctx, async (tx) => {
    await lockRepo(tx, repo);
    const same = watches(eq(sessions.repoId, repo.id), eq(sessions.conversationId, conversationId));
    const [existing] = await tx.select().from(sessions).where(same);
    if (existing) return existing;
    const place = {
      id: await createTimeline(tx),
      ...ownership(ctx, repo),
      runnerId: repo.runnerId,
      repoId: repo.id,
      cwd: repo.path,
    };
    const [inserted] = await tx
      .insert(sessions)
      .values({ ...place, engine, title, conversationId, watching: true, state: 'live' })
      .returning();
    await audit(tx, ctx, 'session.watched', place.id, { repo: repo.name, engine });
    return inserted as SessionRow;
  });
  const failure = await follow(ctx, watch, repo.path);
  if (failure) throw failure;
  return watch.id;
}

/** A runner keeps no record of watches, so each new link is told of them. */
export async function resumeWatches(ctx: OrgContext, runnerId: string): Promise<void> {
  const found = await transact(ctx, (tx) =>
    tx
      .select({ watch: sessions, path: repos.path })
      .from(sessions)
      .innerJoin(repos, eq(repos.id, sessions.repoId))
      .where(watches(eq(sessions.runnerId, runnerId))),
  );
  for (const { watch, path } of found) await follow(ctx, watch, path);
}

/** A refusal ends the watch. Silence does not: the next link picks it up. */
async function follow(ctx: OrgContext, watch: SessionRow, repoPath: string): Promise<Failure | undefined> {
  const { id: sessionId, engine, cursors } = watch;
  const params = { sessionId, repoPath, engine, conversationId: watch.conversationId ?? '', cursors };
  const answer = await attempt(ctx.links.ask(watch.runnerId, 'watch.start', params, LISTING_DEADLINE_MS));
  if (!(answer instanceof Failure)) return undefined;
  if (answer.code !== 'runner_offline') await endWatch(ctx, watch, { reason: 'lost', detail: answer.message });
  return answer;
}

/** With no process to confirm, it ends at once. A runner that misses the request has lost its link, and the watch with it. */
export async function endWatch(ctx: OrgContext, watch: SessionRow, ending: EventData<'session.ended'>): Promise<void> {
  await attempt(ctx.links.ask(watch.runnerId, 'watch.stop', { sessionId: watch.id }));
  await withSession(ctx, watch.id, (locked) => endSession(locked, ending));
}

/** Once a session has taken a conversation over, a watch of it would show and count each turn a second time. */
export async function endWatchesOf(ctx: OrgContext, { repoId, conversationId }: SessionRow): Promise<void> {
  const same = watches(eq(sessions.repoId, repoId), eq(sessions.conversationId, conversationId ?? ''));
  for (const watch of await transact(ctx, (tx) => tx.select().from(sessions).where(same))) {
    await endWatch(ctx, watch, {
      reason: 'stopped',
      detail: 'The conversation was continued in a session of its own.',
    });
  }
}
