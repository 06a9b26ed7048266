import { randomUUID } from 'node:crypto';
import { type AskRow, botAccounts, botMessages, bots } from '@farhand/db';
import { eq } from 'drizzle-orm';
import { enqueue } from '../../delivery/outbox/enqueue.ts';
import type { LockedSession } from '../../session/context.ts';
import { versionOf } from './ask-choices.ts';
import type { BotContent } from './content.ts';

function standingOf(ask: AskRow): string {
  const { state, answer, answeredBy, delivery, sessionId, detail } = ask;
  return JSON.stringify([state, answer, answeredBy, delivery?.state, sessionId, detail.continuesAt, versionOf(ask)]);
}

/** Has each card of an ask edited, wherever it was answered. A dialog's screen changes too often to follow. */
export async function editAskCards({ ctx, tx }: LockedSession, ask: AskRow, before: AskRow): Promise<void> {
  if (standingOf(ask) === standingOf(before)) return;
  const cards = await tx
    .select({ channel: bots.app, recipientId: botAccounts.id, messageKey: botMessages.key })
    .from(botMessages)
    .innerJoin(botAccounts, eq(botAccounts.id, botMessages.accountId))
    .innerJoin(bots, eq(bots.id, botAccounts.botId))
    .where(eq(botMessages.askId, ask.id))
    .for('key share', { of: botAccounts });
  const edits = cards.map(({ messageKey, ...to }) => {
    const content: BotContent = { shows: 'ask', messageKey, askId: ask.id };
    return { ...to, key: `edit:${randomUUID()}`, content };
  });
  await enqueue(ctx, tx, edits);
}
