import type { Ask, AskAnswer } from '@farhand/protocol';
import { followShownAsks } from '../chat/asks.ts';
import { answerAsk } from '../inbox/answer.ts';
import { chatOf, type Linked } from './accounts.ts';

/** The account's chat takes the ask up first, so that it hears how the turn ends which this answer sets going. */
export async function answerAndListen(linked: Linked, ask: Ask, answer: AskAnswer): Promise<void> {
  await followShownAsks(linked.ctx, await chatOf(linked), [{ ...ask }]);
  await answerAsk(linked.ctx, ask.id, answer);
}
