import { type ChatRow, type ChatTurnRow, chats, chatTurns } from '@farhand/db';
import type { NewEvent } from '@farhand/protocol';
import { and, eq, not } from 'drizzle-orm';
import { findMember } from '../accounts/authenticate.ts';
import { type OrgContext, transact } from '../platform/context.ts';
import { appendEvents, happened } from '../timeline/append.ts';
import { callTool } from './call-tool.ts';
import { parseCommand } from './commands.ts';

/** Answers a chat's open turns in order. Each step is keyed, so a turn cut off by a crash is safe to run again. */
export async function answerTurns(ctx: OrgContext, chatId: string): Promise<void> {
  while (!ctx.stopping.aborted) {
    const [open] = await transact(ctx, (tx) =>
      tx
        .select({ turn: chatTurns, chat: chats })
        .from(chatTurns)
        .innerJoin(chats, eq(chats.id, chatTurns.chatId))
        .where(and(eq(chatTurns.chatId, chatId), not(chatTurns.done)))
        .orderBy(chatTurns.position)
        .limit(1),
    );
    if (!open) return;

    const { id } = open.turn;
    const closing = await answer(ctx, open.chat, open.turn).catch((err: unknown): NewEvent[] => {
      ctx.log.error({ err, chatId }, 'a chat turn failed');
      return [
        happened({ type: 'agent.error', data: { text: 'The server failed while answering. Its log has the cause.' } }),
      ];
    });
    await transact(ctx, async (tx) => {
      await appendEvents(tx, chatId, [
        ...closing,
        happened({ type: 'turn.ended', data: { messageId: id } }, `${id}:ended`),
      ]);
      await tx
        .update(chatTurns)
        .set({ done: true })
        .where(and(eq(chatTurns.chatId, chatId), eq(chatTurns.id, id)));
    });
  }
}

/** Returns the events that close the turn. */
async function answer(ctx: OrgContext, chat: ChatRow, turn: ChatTurnRow): Promise<NewEvent[]> {
  const member = await findMember(ctx, { orgId: ctx.orgId, userId: chat.ownerId });
  if (!member) return [];
  const command = parseCommand(turn.text);
  if ('reply' in command)
    return [happened({ type: 'assistant.message', data: { text: command.reply } }, `${turn.id}:reply`)];
  await callTool(
    { ...ctx, ...member, origin: 'person', defaults: chat },
    chat.id,
    turn.id,
    command.tool,
    command.input,
  );
  return [];
}

/** Makes the jobs again for turns that still have no answer. */
export async function wakeOpenChats(ctx: OrgContext): Promise<void> {
  const open = await transact(ctx, (tx) =>
    tx.selectDistinct({ id: chatTurns.chatId }).from(chatTurns).where(not(chatTurns.done)),
  );
  for (const { id } of open) await ctx.jobs.wake('chat', { orgId: ctx.orgId, id });
}
