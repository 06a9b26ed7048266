import type { BotMessage } from '../../delivery/bots/chat-app.ts';
import type { Delivery } from '../../delivery/outbox/enqueue.ts';
import { consoleUrl } from '../../platform/context.ts';
import type { Linked } from './accounts.ts';

/**
 * What the outbox holds for a linked account, besides notifications. `messageKey` names the message in the conversation.
 * Sending one again edits that message. A card is worded as it is sent.
 */
export type BotContent = { messageKey: string } & (
  | { shows: 'text'; message: BotMessage }
  | { shows: 'ask'; askId: string }
  | { shows: 'tap'; chatId: string; tapId: string }
);

/** `sessionId` is where a reply to it goes. */
export type Outgoing = Pick<Delivery, 'key' | 'sessionId'> & { content: BotContent };

export function addressedTo({ account, bot }: Linked, outgoing: Outgoing[]): Delivery[] {
  return outgoing.map((each) => ({ ...each, channel: bot.app, recipientId: account.id }));
}

export function consoleLink({ ctx }: Linked, path: string): NonNullable<BotMessage['link']> {
  return { label: 'Open in Farhand', url: consoleUrl(ctx, path) };
}
