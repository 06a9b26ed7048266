import { randomUUID } from 'node:crypto';
import { type SessionRow, sessions } from '@farhand/db';
import { Failure, maskSecrets, requireChoice, type StartSession } from '@farhand/protocol';
import { and, eq, isNull } from 'drizzle-orm';
import { v5 as uuidFrom } from 'uuid';
import { findConversation } from '../../fleet/repos/conversations.ts';
import type { VisibleRepo } from '../../fleet/repos/find.ts';
import { engineInfo } from '../../fleet/runners/engines.ts';
import { attempt } from '../../platform/attempt.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import { titleOf } from '../../platform/wording.ts';
import { noteUse } from '../activity.ts';
import type { LockedSession, MemberContext } from '../context.ts';
import { findAccess, visibleTo } from '../find.ts';
import { queueMessage } from '../messages/send.ts';
import { withSession } from '../with-session.ts';
import { updateWorkspace, workspaceOf } from '../workspace.ts';
import { insertSession, launchSession, lockRepo } from './launch.ts';
import { planPlace, repoToStartIn } from './place.ts';
import { endWatchesOf } from './watch.ts';
import { appendWorktreeNotes } from './worktree-notes.ts';

export interface StartOptions {
  /** What the work is, for a branch that needs a name. */
  about?: string;
  /** Repeating it gives the session that it started. */
  requestId?: string;
  /** Nobody is there: it starts no quiet time, and does not become the repo's primary. */
  unattended?: boolean;
  /** It runs with the new session's lock, and commits with its row. */
  prepare?(session: LockedSession): Promise<void>;
}

export function sessionIdFor({ orgId, userId }: MemberContext, requestId: string): string {
  return uuidFrom(`${userId} ${requestId}`, orgId);
}

/** A new session; returns its id once its process runs. The prompt is stored with the row, so it cannot be dropped. */
export async function startSession(
  ctx: MemberContext,
  request: StartSession,
  { about = request.prompt, requestId, unattended, prepare }: StartOptions = {},
): Promise<string> {
  const repo = await repoToStartIn(ctx, request);
  const id = requestId && sessionIdFor(ctx, requestId);
  const findEarlier = async (tx: Tx): Promise<SessionRow | undefined> =>
    id ? (await findAccess(tx, ctx, id))?.session : undefined;
  const earlier = id && (await transact(ctx, findEarlier));
  if (earlier) return earlier.state === 'starting' ? launchRequested(ctx, earlier, repo) : earlier.id;
  const { conversationId, fork, ticket, prompt } = request;
  const place = await planPlace(ctx, repo, request, about);
  const { worktree, beside } = place.launch;
  const engine = request.engine ?? (conversationId ? await engineOf(ctx, repo, conversationId) : repo.engine);
  const { label, supports } = engineInfo(repo.runner, engine);
  if (ticket && !supports.terminal)
    throw new Failure('unsupported_engine', `${label} runs without a terminal. Start it with \`farhand start\`.`);
  const model = request.model && requireChoice(repo.choices, engine, 'model', request.model);
  const mode = request.mode && requireChoice(repo.choices, engine, 'mode', request.mode);

  const session = await transact(ctx, async (tx) => {
    const locked = await lockRepo(tx, repo);
    const meanwhile = await findEarlier(tx);
    if (meanwhile) return meanwhile;
    const wanted = {
      id,
      engine,
      launch: { conversationId, fork, ticket, model, mode, unattended, ...place.launch },
      isPrimary: !unattended && !worktree && !beside && !locked.live.some(({ isPrimary }) => isPrimary),
      // Setting up may take minutes, and until then nothing else would tell it from its siblings.
      title: worktree?.create && about ? titleOf(maskSecrets(about)) : undefined,
    };
    return insertSession(ctx, locked, wanted, async (inserted) => {
      // An earlier worktree may have had this branch's name.
      if (worktree?.create && !worktree.checkout)
        await updateWorkspace(tx, workspaceOf(inserted.row), { changes: null, pullRequest: null });
      await appendWorktreeNotes(inserted, place.notes);
      if (prompt) await queueMessage(inserted, ctx, { id: randomUUID(), text: prompt, origin: 'person' });
      await prepare?.(inserted);
      if (!unattended) await noteUse(inserted, ctx.userId);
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
