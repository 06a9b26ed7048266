import { randomUUID } from 'node:crypto';
import { outbox, type WebhookRow, webhooks } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq, isNull } from 'drizzle-orm';
import { identifyCredential } from '../../identity/sign-in/credential.ts';
import { attempt } from '../../platform/attempt.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { notifyUser } from '../notify.ts';

export const STOPPED = {
  byOwner: 'You stopped it.',
  gone: 'Its receiver answered 410 Gone. Start it again once the receiver is back, or with another address.',
  token: 'The token that set it up was revoked or has expired. Start it again if you still want it.',
  unreadable: "The server's secret has changed, so its address cannot be read. Delete it, and make another.",
};

export const NOT_SENT_AS_STOPPED = 'It was not sent, since the webhook was stopped.';

/** What was waiting fails, and can be sent again by hand. */
export async function failWaiting(tx: Tx, webhookId: string): Promise<void> {
  await tx
    .update(outbox)
    .set({ state: 'failed', note: NOT_SENT_AS_STOPPED, dueAt: new Date() })
    .where(and(eq(outbox.webhookId, webhookId), eq(outbox.state, 'pending')));
}

/** Tells its owner of trouble with a webhook, once for each key. */
export function tellOwner(
  ctx: OrgContext,
  tx: Tx,
  { ownerId, name, host }: WebhookRow,
  { key, what, body }: { key: string; what: string; body: string },
): Promise<void> {
  const title = `Webhook ${name ?? host} ${what}`;
  return notifyUser(ctx, tx, ownerId, { kind: 'error', key, title, body, path: 'settings/webhooks' });
}

/** It does nothing if the webhook has been given another address or token since this row was read. */
export function stopWebhook(ctx: OrgContext, webhook: WebhookRow, stoppedBecause: string): Promise<void> {
  const { id, sealed, tokenId } = webhook;
  const sameToken = tokenId ? eq(webhooks.tokenId, tokenId) : isNull(webhooks.tokenId);
  return transact(ctx, async (tx) => {
    const [stopped] = await tx
      .update(webhooks)
      .set({ stoppedBecause })
      .where(and(eq(webhooks.id, id), isNull(webhooks.stoppedBecause), eq(webhooks.sealed, sealed), sameToken))
      .returning();
    if (!stopped) return;
    await failWaiting(tx, id);
    await tellOwner(ctx, tx, stopped, { key: `webhook:${randomUUID()}`, what: 'has stopped', body: stoppedBecause });
  });
}

/** The webhook as it stands now. A token ends in many ways, and by the clock, so each use of a webhook looks. */
export async function stopIfTokenEnded(ctx: OrgContext, webhook: WebhookRow): Promise<WebhookRow> {
  const { orgId, ownerId: userId, tokenId, stoppedBecause } = webhook;
  if (stoppedBecause || !tokenId) return webhook;
  const holder = await attempt(identifyCredential(ctx, { orgId, userId, tokenId }));
  if (!(holder instanceof Failure)) return webhook;
  if (holder.code !== 'unauthorized') throw holder;
  await stopWebhook(ctx, webhook, STOPPED.token);
  return { ...webhook, stoppedBecause: STOPPED.token };
}
