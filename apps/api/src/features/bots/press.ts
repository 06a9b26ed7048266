import { botMessages } from '@farhand/db';
import { ApprovalDecision, Failure } from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import { transact } from '../../platform/transaction.ts';
import { alreadyAnswered } from '../../session/asks/find.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { answerApproval } from '../chat/approve-and-stop.ts';
import type { Linked } from './accounts.ts';
import { answerAndListen, isOwnAnswer } from './answer-ask.ts';
import { askCard } from './ask-card.ts';
import { choicesOf } from './ask-choices.ts';
import { type Card, type Press, readPress } from './card.ts';
import { loadChatApp } from './client.ts';
import { say } from './say.ts';
import { tapCard } from './tap-card.ts';

type Pressed = Press & { data: string; maxCharacters: number };

const NOT_YOURS = new Failure('not_found', 'Nothing was done: that was deleted, or is not shared with you.');

/** A button does what it showed only if the card, as it would be drawn now, still has it. */
function offers({ message }: Card, { data }: Pressed): boolean {
  return message.buttons?.some((button) => button.data === data) ?? false;
}

async function pressOnAsk(linked: Linked, press: Pressed): Promise<void> {
  const card = await askCard(linked, press.id, press.maxCharacters);
  if (!card) throw NOT_YOURS;
  const { ask } = card;
  const answer = choicesOf(ask).find(({ name }) => name === press.choice)?.answer;
  if (ask.state !== 'open') {
    if (isOwnAnswer(linked, ask, answer)) return;
    throw alreadyAnswered(ask);
  }
  await getSessionToDrive(linked.ctx, ask.sessionId);
  if (!answer || !offers(card, press))
    throw new Failure('conflict', 'Nothing was done: that has changed since its message was sent. Look at it again.');
  await answerAndListen(linked, ask, answer);
}

async function pressOnTap(linked: Linked, press: Pressed): Promise<void> {
  const { chatId } = linked.account;
  const card = chatId && (await tapCard(linked, chatId, press.id, press.maxCharacters));
  if (!card) throw NOT_YOURS;
  if (card.decision === press.choice) return;
  if (!offers(card, press))
    throw new Failure('conflict', 'That request is no longer waiting: it was answered, or its turn has ended.');
  await answerApproval(linked.ctx, chatId, press.id, ApprovalDecision.parse(press.choice));
}

/** Whatever came of the press, its message is brought up to date. */
async function redraw(linked: Linked, externalId: string, key: string): Promise<void> {
  const isIt = and(eq(botMessages.accountId, linked.account.id), eq(botMessages.externalId, externalId));
  const [sent] = await transact(linked.ctx, (tx) => tx.select().from(botMessages).where(isIt));
  if (sent?.askId) await say(linked, { key, content: { shows: 'ask', messageKey: sent.key, askId: sent.askId } });
}

/** Acts with the rights of whoever pressed, as they are now. */
export async function handlePress(
  linked: Linked,
  id: string,
  { messageId, data }: { messageId: string; data: string },
): Promise<void> {
  const press = readPress(data);
  if (!press) throw NOT_YOURS;
  const { maxCharacters } = await loadChatApp(linked.bot.app);
  try {
    await (press.on === 'ask' ? pressOnAsk : pressOnTap)(linked, { ...press, data, maxCharacters });
  } finally {
    await redraw(linked, messageId, `redraw:${id}`);
  }
}
