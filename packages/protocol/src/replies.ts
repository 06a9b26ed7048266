// The session page imports this, so it must not import zod.
import type { EventBody } from './events.ts';

/** Whether this event shows that a reply which has come only in pieces will never be completed. */
export function breaksOff(replyId: string, { type, data }: EventBody): boolean {
  if (type === 'assistant.delta') return data.replyId !== replyId;
  return type === 'turn.ended' || type === 'session.ended';
}
