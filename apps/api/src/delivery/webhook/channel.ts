import { type OutboxRow, outbox, webhooks } from '@farhand/db';
import type { WebhookPayload } from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import { findMember } from '../../identity/members.ts';
import { publicFetch } from '../../platform/public-fetch.ts';
import { unseal } from '../../platform/sealed.ts';
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { type Channel, type Outcome, SEND_DEADLINE_MS } from '../outbox/channel.ts';
import { type Endpoint, post } from './post.ts';
import { NOT_SENT_AS_STOPPED, STOPPED, stopIfTokenEnded, stopWebhook } from './stop.ts';
import { seesDelivery } from './visible.ts';

const HOUR_MS = 3_600_000;
/** Over three days in all. */
const RETRY_DELAYS_MS = [5000, 60_000, 300_000, ...[0.5, 2, 5, 10, 14, 20, 24].map((hours) => hours * HOUR_MS)];
const MAX_RETRY_AFTER_MS = 24 * HOUR_MS;

const WITHHELD: Outcome = { is: 'obsolete', note: 'It was not sent, since you could no longer see what it tells of.' };

/** Undefined if they may not be told. It is read anew, since a session that has just been deleted took its text along. */
async function payloadFor(ctx: OrgContext, userId: string, { id }: OutboxRow): Promise<WebhookPayload | undefined> {
  const member = await findMember(ctx, { orgId: ctx.orgId, userId });
  if (!member) return undefined;
  const visible = and(eq(outbox.id, id), seesDelivery(member));
  const [found] = await transact(ctx, (tx) => tx.select({ content: outbox.content }).from(outbox).where(visible));
  return found?.content as WebhookPayload | undefined;
}

async function send(ctx: OrgContext, row: OutboxRow): Promise<Outcome> {
  const [stored] = await transact(ctx, (tx) => tx.select().from(webhooks).where(eq(webhooks.id, row.recipientId)));
  if (!stored) return WITHHELD;
  const webhook = await stopIfTokenEnded(ctx, stored);
  if (webhook.stoppedBecause) return { is: 'failed', note: NOT_SENT_AS_STOPPED };
  const payload = await payloadFor(ctx, webhook.ownerId, row);
  if (!payload) return WITHHELD;
  const endpoint = await unseal<Endpoint>(ctx, webhook.sealed);
  if (!endpoint) {
    await stopWebhook(ctx, webhook, STOPPED.unreadable);
    return { is: 'failed', note: NOT_SENT_AS_STOPPED };
  }

  const fetch = publicFetch(ctx.config.webhookOrigins);
  const { status = 0, note, retryAfterMs = 0 } = await post(fetch, endpoint, { id: row.id, payload }, SEND_DEADLINE_MS);
  if (status >= 200 && status < 300) return { is: 'sent', note };
  if (status === 410) await stopWebhook(ctx, webhook, STOPPED.gone);
  // Someone is waiting to see what comes of a test.
  if (status === 410 || payload.type === 'webhook.test') return { is: 'failed', note };
  // A receiver can put the next try off. If it could bring it forward, all tries might be spent in seconds.
  const afterMs = Math.max(RETRY_DELAYS_MS[row.failures] ?? 0, Math.min(retryAfterMs, MAX_RETRY_AFTER_MS));
  return { is: 'retry', note, afterMs };
}

/** With more than one at a time, a delivery that keeps failing holds up none of the later ones. */
export const webhookChannel: Channel = { atOnce: 2, retryDelaysMs: RETRY_DELAYS_MS, keepsContent: true, send };
