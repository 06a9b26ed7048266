import { randomUUID } from 'node:crypto';
import { type ChatCall, chats, chatTurns } from '@farhand/db';
import { MAX_OPEN_CHAT_TURNS, maskSecrets, type SendChatMessage, storable } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { TryLater } from '../../platform/rate-limits.ts';
import { transact } from '../../platform/transaction.ts';
import { titleOf } from '../../platform/wording.ts';
import type { MemberContext } from '../../session/context.ts';
import { appendEvents, serverEvent } from '../../timeline/append.ts';
import { dropWaitingTurn } from './approve-and-stop.ts';
import { lockChat } from './chats.ts';
import { heardSinceLastMessage } from './heard.ts';
import { callEvents, openTurnsOf } from './turn.ts';
import { wakeChat } from './wake.ts';

const FULL_RETRY_SECONDS = 10;

export type Meaning = Pick<ChatCall, 'name' | 'input' | 'keepsChat'>;

/**
 * Stores the turn, once for each id. The answer is worked out in a job, so it needs no open tab. With `meaning`, the text is
 * a command whose call is known already, and it is not parsed.
 */
export async function postChatMessage(
  ctx: MemberContext,
  chatId: string,
  message: SendChatMessage,
  meaning?: Meaning,
): Promise<void> {
  const [id, text] = [message.id, storable(message.text)];
  await transact(ctx, async (tx) => {
    const chat = await lockChat(tx, ctx, chatId);
    const heard = await heardSinceLastMessage(tx, chatId);
    wakeChat(ctx, tx, chatId);
    const [isNew] = await appendEvents(tx, chatId, [
      serverEvent({ type: 'user.message', data: { text, messageId: id } }, id),
    ]);
    if (!isNew) return;
    if ((await tx.$count(chatTurns, openTurnsOf(chatId))) >= MAX_OPEN_CHAT_TURNS) {
      const full = `This chat is at its limit of ${MAX_OPEN_CHAT_TURNS} messages that wait for an answer.`;
      throw new TryLater(`${full} Wait for one, or stop them.`, FULL_RETRY_SECONDS);
    }
    await dropWaitingTurn(tx, chatId);
    const calls = meaning ? [{ ...meaning, id: randomUUID() }] : [];
    await appendEvents(tx, chatId, calls.flatMap(callEvents));
    await tx.insert(chatTurns).values({ id, chatId, text, heard, steps: meaning && [{ text: '', calls }] });
    const { timeZone = chat.timeZone } = message;
    await tx
      .update(chats)
      .set({ title: chat.title ?? titleOf(maskSecrets(text)), timeZone })
      .where(eq(chats.id, chatId));
  });
}
