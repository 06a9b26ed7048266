import { outbox, type WebhookRow, webhooks } from '@farhand/db';
import { Failure, type Webhook } from '@farhand/protocol';
import { and, eq, gt, type SQL } from 'drizzle-orm';
import { stopIfTokenEnded } from '../../delivery/webhook/stop.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';

export function noSuchWebhook(): Failure {
  return new Failure('not_found', 'You have no webhook with that id. GET /v1/webhooks lists yours.');
}

/** No role opens another member's. */
async function ownWebhooks(ctx: MemberContext, which?: SQL): Promise<WebhookRow[]> {
  const own = and(eq(webhooks.ownerId, ctx.userId), which);
  const rows = await transact(ctx, (tx) => tx.select().from(webhooks).where(own).orderBy(webhooks.createdAt));
  return Promise.all(rows.map((row) => stopIfTokenEnded(ctx, row)));
}

export async function getWebhook(ctx: MemberContext, id: string): Promise<WebhookRow> {
  const [webhook] = await ownWebhooks(ctx, eq(webhooks.id, id));
  if (!webhook) throw noSuchWebhook();
  return webhook;
}

export async function presentWebhook(tx: Tx, row: WebhookRow): Promise<Webhook> {
  const { id, name, host, events, stoppedBecause, tokenId, createdAt } = row;
  const count = (...filters: SQL[]): Promise<number> => tx.$count(outbox, and(eq(outbox.webhookId, id), ...filters));
  const [retrying, failed] = await Promise.all([
    count(eq(outbox.state, 'pending'), gt(outbox.failures, 0)),
    count(eq(outbox.state, 'failed')),
  ]);
  const endsWithToken = tokenId !== null;
  return {
    id,
    name,
    host,
    events,
    stoppedBecause,
    endsWithToken,
    retrying,
    failed,
    createdAt: createdAt.toISOString(),
  };
}

export async function listWebhooks(ctx: MemberContext): Promise<Webhook[]> {
  const rows = await ownWebhooks(ctx);
  return transact(ctx, (tx) => Promise.all(rows.map((row) => presentWebhook(tx, row))));
}
