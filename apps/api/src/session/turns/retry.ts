import { events, turns } from '@farhand/db';
import { MASK, type MessageOrigin } from '@farhand/protocol';
import { and, between, eq, inArray, sql } from 'drizzle-orm';
import type { LockedSession } from '../context.ts';
import { findMessage } from '../messages/queue.ts';

export const CONTINUE_PROMPT = 'Continue from where you stopped.';

/**
 * The message that tries a failed turn again. An engine may drop a prompt that got no answer, so that is sent again if
 * it is stored whole. After an answer has begun, it would have the work done twice.
 */
export async function retryOf(
  { tx, id }: LockedSession,
  turnId: string,
): Promise<{ text: string; origin: MessageOrigin }> {
  const [first, second] = await tx
    .select({ type: events.type, data: sql<{ text: string; truncated?: boolean; messageId?: string }>`${events.data}` })
    .from(turns)
    .innerJoin(events, and(eq(events.timelineId, id), between(events.seq, turns.startSeq, turns.endSeq)))
    .where(
      and(
        eq(turns.sessionId, id),
        eq(turns.id, turnId),
        inArray(events.type, ['user.message', 'assistant.delta', 'assistant.message', 'tool.call']),
      ),
    )
    .orderBy(events.seq)
    .limit(2);
  const prompt = first?.type === 'user.message' && !second ? first.data : undefined;
  if (!prompt || prompt.truncated || prompt.text.includes(MASK)) return { text: CONTINUE_PROMPT, origin: 'tool' };
  const message = prompt.messageId ? await findMessage(tx, prompt.messageId) : undefined;
  return { text: prompt.text, origin: message?.origin ?? 'person' };
}
