import { pushSubscriptions } from '@farhand/db';
import { storable } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { transact } from '../../platform/transaction.ts';
import { type NotificationContent, pathOf } from '../notify.ts';
import type { Channel, Outcome } from '../outbox/channel.ts';
import { holdBack } from '../quiet.ts';
import { type PushOutcome, push } from './send.ts';

/** A lock screen shows no more, and two such lines always fit a push's 4 KiB. */
const LINE_CHARACTERS = 200;

const OUTCOMES: Record<PushOutcome, Outcome> = {
  sent: { is: 'sent' },
  later: { is: 'retry' },
  refused: { is: 'failed' },
  gone: { is: 'obsolete' },
};

/** Text as a lock screen may show it. */
function pushLine(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > LINE_CHARACTERS ? storable(`${line.slice(0, LINE_CHARACTERS)}…`) : line;
}

export const pushChannel: Channel = {
  atOnce: 4,
  retryDelaysMs: [2000, 30_000, 300_000, 1_800_000],
  async send(ctx, { id, orgId, recipientId, sessionId, content }) {
    const notification = content as NotificationContent;
    const isThis = eq(pushSubscriptions.id, recipientId);
    const [browser] = await transact(ctx, (tx) => tx.select().from(pushSubscriptions).where(isThis));
    if (!browser) return OUTCOMES.gone;
    const held = await transact(ctx, (tx) => holdBack(tx, browser.userId, 'push', { ...notification, sessionId }));
    if (held) return held;

    const outcome = await push(ctx, browser, {
      kind: notification.kind,
      title: pushLine(notification.title),
      body: pushLine(notification.body),
      path: pathOf(notification, sessionId),
      orgId,
      tag: id,
    });
    if (outcome === 'gone') await transact(ctx, (tx) => tx.delete(pushSubscriptions).where(isThis));
    return OUTCOMES[outcome];
  },
};
