import { outbox, type WebhookRow, webhooks } from '@farhand/db';
import { mapStrings, maskSecrets, storable, type WebhookEvent, type WebhookPayload } from '@farhand/protocol';
import { and, arrayOverlaps, desc, eq, inArray, isNull, lte, type SQL, sql } from 'drizzle-orm';
import { enqueue } from '../../delivery/outbox/enqueue.ts';
import { tellOwner } from '../../delivery/webhook/stop.ts';
import type { ForUser } from '../../identity/access.ts';
import type { Tx } from '../../platform/transaction.ts';
import { excerpt } from '../../platform/wording.ts';
import type { OrgContext } from '../../session/context.ts';

const TEXT_CHARACTERS = 4000;
const MAX_WAITING = 1000;
const GIVEN_UP = `It was given up, since ${MAX_WAITING} newer deliveries were waiting.`;

/** For the filter of `subscribedTo`. */
export const WEBHOOK_OWNER: ForUser = { userId: webhooks.ownerId };

export interface Occurrence {
  type: WebhookEvent;
  /** A webhook is told once for each key. */
  key: string;
  at: Date;
  data: { sessionId?: string; [field: string]: unknown };
}

/** The active webhooks that want any of these events. The lock keeps a deletion from failing the caller's transaction. */
export function subscribedTo(tx: Tx, events: WebhookEvent[], filter?: SQL): Promise<WebhookRow[]> {
  return tx
    .select()
    .from(webhooks)
    .where(and(arrayOverlaps(webhooks.events, events), isNull(webhooks.stoppedBecause), filter))
    .for('key share');
}

/** Gives up the oldest, so that a receiver which comes back gets what is newest. They can be sent again by hand. */
async function boundBacklog(ctx: OrgContext, tx: Tx, webhook: WebhookRow): Promise<void> {
  const waiting = and(eq(outbox.recipientId, webhook.id), sql`${outbox.state} = 'pending'`);
  const newestFirst = tx.select({ at: outbox.position }).from(outbox).where(waiting).orderBy(desc(outbox.position));
  const tooOld = and(waiting, lte(outbox.position, newestFirst.offset(MAX_WAITING).limit(1)));
  const unlocked = tx.select({ id: outbox.id }).from(outbox).where(tooOld).for('update', { skipLocked: true });
  const givenUp = await tx
    .update(outbox)
    .set({ state: 'failed', note: GIVEN_UP, dueAt: new Date() })
    .where(inArray(outbox.id, unlocked))
    .returning({ id: outbox.id });
  if (givenUp.length === 0) return;
  await tellOwner(ctx, tx, webhook, {
    key: `webhook:${webhook.id}:behind:${new Date().toISOString().slice(0, 10)}`,
    what: 'is too far behind',
    body: `Over ${MAX_WAITING} deliveries are waiting, so the oldest are being given up. Check its receiver.`,
  });
}

/** Each of these webhooks is sent what it wants of these, once the transaction commits. */
export async function publish(ctx: OrgContext, tx: Tx, to: WebhookRow[], occurrences: Occurrence[]): Promise<void> {
  const clean = (text: string): string => excerpt(storable(maskSecrets(text)), TEXT_CHARACTERS);
  const grown = new Set<string>();
  for (const { type, key, at, data } of occurrences) {
    const content: WebhookPayload = { type, timestamp: at.toISOString(), data: mapStrings(data, clean) };
    const delivery = { channel: 'webhook', key: `${type}:${key}`, content, sessionId: data.sessionId } as const;
    const wanted = to.filter(({ events }) => events.includes(type)).map(({ id }) => ({ ...delivery, recipientId: id }));
    for (const { recipientId } of await enqueue(ctx, tx, wanted)) grown.add(recipientId);
  }
  for (const webhook of to) if (grown.has(webhook.id)) await boundBacklog(ctx, tx, webhook);
}
