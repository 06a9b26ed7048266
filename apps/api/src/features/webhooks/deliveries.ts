import { randomUUID } from 'node:crypto';
import { type OutboxRow, outbox, webhooks } from '@farhand/db';
import { Failure, type Page, type PageQuery, type WebhookDelivery, type WebhookPayload } from '@farhand/protocol';
import { and, desc, eq, gt, like, type SQL, sql } from 'drizzle-orm';
import { enqueue, wakeDelivery } from '../../delivery/outbox/enqueue.ts';
import { seesDelivery } from '../../delivery/webhook/visible.ts';
import { afterPosition, pageOf } from '../../platform/newest-first.ts';
import { readPaced, readPage } from '../../platform/pages.ts';
import { TryLater } from '../../platform/rate-limits.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { getWebhook, noSuchWebhook } from './find.ts';

const TESTS_PER_MINUTE = 10;

type Found = { row: OutboxRow; visible: boolean };

function presentDelivery({ row: { id, state, note, content, dueAt, createdAt }, visible }: Found): WebhookDelivery {
  const { type, timestamp, data } = content as WebhookPayload;
  return {
    id,
    type,
    state: state === 'obsolete' ? 'withheld' : state,
    note,
    nextTryAt: state === 'pending' ? dueAt.toISOString() : null,
    payload: visible ? { type, timestamp, data } : null,
    createdAt: createdAt.toISOString(),
  };
}

function columnsFor(ctx: MemberContext): { row: typeof outbox; visible: SQL<boolean> } {
  return { row: outbox, visible: seesDelivery(ctx) };
}

export async function listDeliveries(ctx: MemberContext, id: string, query: PageQuery): Promise<Page<WebhookDelivery>> {
  await getWebhook(ctx, id);
  return readPaced(ctx, async (tx) => {
    const newestFirst = tx
      .select(columnsFor(ctx))
      .from(outbox)
      .where(and(eq(outbox.webhookId, id), afterPosition(outbox, query)))
      .orderBy(desc(outbox.createdAt), desc(outbox.id));
    const { rows, more } = await readPage(tx, newestFirst, query.limit);
    return pageOf(rows.map(presentDelivery), more);
  });
}

/** Holds the member's webhook, which must be active, so that it is not stopped or deleted meanwhile. */
async function withActive<Value>(ctx: MemberContext, id: string, work: (tx: Tx) => Promise<Value>): Promise<Value> {
  await getWebhook(ctx, id);
  return transact(ctx, async (tx) => {
    const [webhook] = await tx.select().from(webhooks).where(eq(webhooks.id, id)).for('no key update');
    if (!webhook) throw noSuchWebhook();
    if (webhook.stoppedBecause)
      throw new Failure('conflict', `This webhook is stopped, and is sent nothing. ${webhook.stoppedBecause}`);
    return work(tx);
  });
}

export function sendTest(ctx: MemberContext, id: string): Promise<WebhookDelivery> {
  return withActive(ctx, id, async (tx) => {
    const isRecent = gt(outbox.createdAt, sql`now() - interval '1 minute'`);
    const tests = await tx.$count(outbox, and(eq(outbox.webhookId, id), like(outbox.key, 'test:%'), isRecent));
    if (tests >= TESTS_PER_MINUTE)
      throw new TryLater(`That is over the limit of ${TESTS_PER_MINUTE} tests a minute. Try again in 60 s.`, 60);
    const timestamp = new Date().toISOString();
    const content: WebhookPayload = { type: 'webhook.test', timestamp, data: { webhookId: id } };
    const [row] = await enqueue(ctx, tx, [
      { channel: 'webhook', recipientId: id, key: `test:${randomUUID()}`, content },
    ]);
    return presentDelivery({ row: row as OutboxRow, visible: true });
  });
}

/** It keeps its id, and its retries start over. */
export function resend(ctx: MemberContext, id: string, deliveryId: string): Promise<WebhookDelivery> {
  return withActive(ctx, id, async (tx) => {
    const isThis = and(eq(outbox.webhookId, id), eq(outbox.id, deliveryId));
    const [found] = await tx.select(columnsFor(ctx)).from(outbox).where(isThis).for('update');
    if (!found) throw new Failure('not_found', 'This webhook has no delivery with that id. They are kept for 7 days.');
    if (!found.visible) throw new Failure('forbidden', 'You may no longer see what this delivery tells of.');
    const again = { state: 'pending', failures: 0, note: null, dueAt: new Date() } as const;
    await tx.update(outbox).set(again).where(isThis);
    wakeDelivery(ctx, tx, found.row, again.dueAt);
    return presentDelivery({ ...found, row: { ...found.row, ...again } });
  });
}
