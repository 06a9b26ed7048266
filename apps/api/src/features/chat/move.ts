import { type ChatRow, chatSessions, chats } from '@farhand/db';
import { repoLabel } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { getRepo, type VisibleRepo, visibleRepos } from '../../fleet/repos/find.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { findAccess } from '../../session/find.ts';
import { ownsProcess } from '../../session/process.ts';
import { appendEvents, serverEvent } from '../../timeline/append.ts';
import { lockChat } from './chats.ts';
import { currentTurn, pendingApproval, requestStop } from './turn.ts';

type Target = Pick<ChatRow, 'repoId' | 'sessionId'>;

/** The one way that a chat moves, so that it says so in every window. */
async function move(tx: Tx, chat: ChatRow, target: Target, repo: VisibleRepo | undefined): Promise<void> {
  await tx.update(chats).set(target).where(eq(chats.id, chat.id));
  if (chat.repoId === null || chat.repoId === target.repoId) return;
  const text = `This chat now uses ${repo ? repoLabel(repo) : 'no repo'}.`;
  await appendEvents(tx, chat.id, [serverEvent({ type: 'notice', data: { code: 'chat_moved', text } })]);
}

/** A chat that moves to another repo lets go of its session, and stops what was said for the old one. */
export async function moveChat(ctx: MemberContext, id: string, repoId: string | null): Promise<void> {
  const repo = repoId ? await getRepo(ctx, repoId) : undefined;
  await transact(ctx, async (tx) => {
    const chat = await lockChat(tx, ctx, id);
    if (chat.repoId === repoId) return;
    await move(tx, chat, { repoId, sessionId: null }, repo);
    // A card that waits for a tap names its own session.
    if (chat.repoId && !pendingApproval(await currentTurn(tx, id))) await requestStop(tx, id);
  });
}

/** The chat goes on with the session that a call used, unless the person moved it while that call ran. */
export async function keepSession(ctx: MemberContext, before: ChatRow, sessionId: string): Promise<void> {
  if (sessionId === before.sessionId) return;
  const repos = await visibleRepos(ctx);
  await transact(ctx, async (tx) => {
    const chat = await lockChat(tx, ctx, before.id);
    // A chat hears of its session's asks, so it must not take up one whose share went meanwhile.
    const session = (await findAccess(tx, ctx, sessionId))?.session;
    if (!session || !ownsProcess(session)) return;
    await tx.insert(chatSessions).values({ chatId: chat.id, sessionId }).onConflictDoNothing();
    if (chat.repoId !== before.repoId) return;
    const { repoId } = session;
    await move(
      tx,
      chat,
      { repoId, sessionId },
      repos.find(({ id }) => id === repoId),
    );
  });
}
