import { randomUUID } from 'node:crypto';
import { type SessionRow, sessions } from '@farhand/db';
import { Failure, maskSecrets, requireChoice, type StartSession } from '@farhand/protocol';
import { and, eq, isNull } from 'drizzle-orm';
import { findConversation } from '../../fleet/repos/conversations.ts';
import type { VisibleRepo } from '../../fleet/repos/find.ts';
import { planWorktree, reachableRepo } from '../../fleet/repos/worktrees.ts';
import { attempt } from '../../platform/attempt.ts';
import { transact } from '../../platform/transaction.ts';
import { titleOf } from '../../platform/wording.ts';
import { noteUse } from '../activity.ts';
import type { MemberContext } from '../context.ts';
import { visibleTo } from '../find.ts';
import { queueMessage } from '../messages/send.ts';
import { withSession } from '../with-session.ts';
import { insertSession, launchSession, lockRepo } from './launch.ts';
import { endWatchesOf } from './watch.ts';

/**
 * Always a new session; returns its id once its process runs. The prompt is stored with the row, so it cannot be
 * dropped. `about` is what the work is, for a branch that needs a name.
 */
export async function startSession(
  ctx: MemberContext,
  request: StartSession,
  about: string | undefined = request.prompt,
): Promise<string> {
  const repo = await reachableRepo(ctx, request.repoId);
  const { conversationId, fork, ticket, prompt } = request;
  if (request.worktree && (conversationId || ticket)) {
    const cause = `${ticket ? '`farhand run`' : 'A conversation'} stays in its own folder, so it cannot go to a new worktree`;
    throw new Failure('invalid_request', `${cause}. Leave out one of the two.`);
  }
  const engine = request.engine ?? (conversationId ? await engineOf(ctx, repo, conversationId) : repo.engine);
  const model = request.model && requireChoice(repo.choices, engine, 'model', request.model);
  const mode = request.mode && requireChoice(repo.choices, engine, 'mode', request.mode);
  const worktree = request.worktree ? await planWorktree(ctx, repo, request.worktree, about) : undefined;

  const session = await transact(ctx, async (tx) => {
    const locked = await lockRepo(tx, repo);
    const wanted = {
      engine,
      launch: { conversationId, fork, ticket, worktree, model, mode },
      isPrimary: !worktree && !locked.live.some(({ isPrimary }) => isPrimary),
      // Setting up may take minutes, and until then nothing else would tell it from its siblings.
      title: worktree && about ? titleOf(maskSecrets(about)) : undefined,
    };
    return insertSession(ctx, locked, wanted, async (inserted) => {
      if (prompt) await queueMessage(inserted, ctx, { id: randomUUID(), text: prompt, origin: 'person' });
      await noteUse(inserted, ctx.userId);
    });
  });
  return launchRequested(ctx, session, repo);
}

/** Launches a session that a person asked for. If it resumes a conversation, it takes over from those that had it. */
export async function launchRequested(ctx: MemberContext, session: SessionRow, repo: VisibleRepo): Promise<string> {
  const launched = await launchSession(ctx, session, repo.path);
  if (launched instanceof Failure) throw launched;
  if (launched.continuity !== 'resumed') return launched.id;
  await endWatchesOf(ctx, launched);
  const hadIt = and(
    eq(sessions.repoId, repo.id),
    eq(sessions.shelf, 'interrupted'),
    eq(sessions.conversationId, launched.conversationId ?? ''),
    isNull(sessions.successorId),
  );
  for (const { id } of await transact(ctx, (tx) => tx.select({ id: sessions.id }).from(sessions).where(hadIt)))
    await attempt(
      withSession(ctx, id, (before) => before.update({ successorId: before.row.successorId ?? launched.id })),
    );
  return launched.id;
}

async function engineOf(ctx: MemberContext, repo: VisibleRepo, conversationId: string): Promise<string> {
  const [earlier] = await transact(ctx, (tx) =>
    tx
      .select()
      .from(sessions)
      .where(and(eq(sessions.repoId, repo.id), eq(sessions.conversationId, conversationId), visibleTo(ctx)))
      .limit(1),
  );
  return (earlier ?? (await findConversation(ctx, repo, conversationId))).engine;
}
