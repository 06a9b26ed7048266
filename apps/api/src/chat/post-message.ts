import { chats, chatTurns } from '@farhand/db';
import { storable } from '@farhand/protocol';
import { and, eq, isNull } from 'drizzle-orm';
import { type MemberContext, transact } from '../platform/context.ts';
import { titleOf } from '../platform/wording.ts';
import { appendEvents, happened } from '../timeline/append.ts';
import { wakeChat } from './answer-turns.ts';
import { ownChat } from './chats.ts';
import { dropWaitingTurn } from './steer.ts';

/** Stores the turn, once for each id. The answer is worked out in a job, so it needs no open tab. */
export async function postChatMessage(
  ctx: MemberContext,
  chatId: string,
  message: { id: string; text: string },
): Promise<void> {
  const [id, text] = [message.id, storable(message.text)];
  await transact(ctx, async (tx) => {
    await ownChat(tx, ctx, chatId);
    const [isNew] = await appendEvents(tx, chatId, [
      happened({ type: 'user.message', data: { text, messageId: id } }, id),
    ]);
    if (!isNew) return;
    await dropWaitingTurn(tx, chatId);
    await tx.insert(chatTurns).values({ id, chatId, text });
    await tx
      .update(chats)
      .set({ title: titleOf(text) })
      .where(and(eq(chats.id, chatId), isNull(chats.title)));
  });
  wakeChat(ctx, chatId);
}
