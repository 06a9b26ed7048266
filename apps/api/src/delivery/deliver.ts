import { asks, type NotificationRow, notifications, pushSubscriptions, sessions } from '@farhand/db';
import type { PushPayload } from '@farhand/protocol';
import { and, eq, isNotNull, lt, lte, ne, sql } from 'drizzle-orm';
import type { InOrg } from '../platform/context.ts';
import { type Tx, transact } from '../platform/transaction.ts';
import type { OrgContext } from '../session/context.ts';
import { quietUntil, wakeDeliveryAt } from './notify.ts';
import { PUSH_DEADLINE_MS, push } from './push/send.ts';
import { wantedKinds } from './settings.ts';

/** A server that dies while it sends leaves the notification due again after this long. */
const CLAIM_MS = 3 * PUSH_DEADLINE_MS;
const RETRY_DELAYS_MS = [2000, 30_000, 300_000, 1_800_000];
const KEPT_MS = 7 * 86_400_000;

/** Spelt as in the partial index. */
const pending = sql`${notifications.state} = 'pending'`;

type Change = Partial<Pick<NotificationRow, 'state' | 'dueAt' | 'failures'>>;
const OBSOLETE: Change = { state: 'obsolete' };

async function change(ctx: InOrg, tx: Tx, id: string, changes: Change): Promise<void> {
  await tx.update(notifications).set(changes).where(eq(notifications.id, id));
  if (changes.dueAt) wakeDeliveryAt(ctx, tx, id, changes.dueAt);
}

/** What to say now; or, if things have moved on since it was recorded, what becomes of it. */
async function payloadFor(
  tx: Tx,
  { id, orgId, kind, title, body, sessionId, askId }: NotificationRow,
): Promise<PushPayload | Change> {
  const payload = { kind, title, body, orgId, tag: id, path: sessionId ? `sessions/${sessionId}` : 'inbox' };
  if (askId) {
    const [open] = await tx
      .select({ session: sessions })
      .from(asks)
      .innerJoin(sessions, eq(sessions.id, asks.sessionId))
      .where(and(eq(asks.id, askId), eq(asks.state, 'open')));
    if (!open) return OBSOLETE;
    const dueAt = quietUntil(open.session);
    return dueAt ? { dueAt } : { ...payload, path: `inbox?ask=${askId}` };
  }
  if (kind !== 'turn' || !sessionId) return payload;
  // The agent has gone on to its next message.
  const isWorking = await tx.$count(sessions, and(eq(sessions.id, sessionId), isNotNull(sessions.turnId)));
  return isWorking ? OBSOLETE : payload;
}

/** Safe to repeat: one caller claims a notification that is due, and the others find nothing. */
export async function deliverNotification(ctx: OrgContext, id: string): Promise<void> {
  const claimed = await transact(ctx, async (tx) => {
    const [row] = await tx
      .update(notifications)
      .set({ dueAt: new Date(Date.now() + CLAIM_MS) })
      .where(and(eq(notifications.id, id), pending, lte(notifications.dueAt, new Date())))
      .returning();
    if (!row) return undefined;
    const [browser] = await tx.select().from(pushSubscriptions).where(eq(pushSubscriptions.id, row.subscriptionId));
    if (!browser) return undefined;
    const verdict = (await wantedKinds(tx, browser.userId))[row.kind] ? await payloadFor(tx, row) : OBSOLETE;
    if ('tag' in verdict) return { browser, payload: verdict, failures: row.failures };
    await change(ctx, tx, id, verdict);
    return undefined;
  });
  if (!claimed) return;

  const { browser, payload, failures } = claimed;
  const outcome = await push(ctx, browser, payload);
  const retryMs = outcome === 'later' ? RETRY_DELAYS_MS[failures] : undefined;
  await transact(ctx, async (tx) => {
    if (outcome === 'gone') await tx.delete(pushSubscriptions).where(eq(pushSubscriptions.id, browser.id));
    else if (retryMs) await change(ctx, tx, id, { failures: failures + 1, dueAt: new Date(Date.now() + retryMs) });
    else await change(ctx, tx, id, { state: outcome === 'sent' ? 'sent' : 'failed' });
  });
}

/** Makes lost wake-ups again, and forgets what is long settled. */
export async function wakeNotifications(ctx: OrgContext): Promise<void> {
  const { id, state, dueAt } = notifications;
  await transact(ctx, async (tx) => {
    await tx.delete(notifications).where(and(ne(state, 'pending'), lt(dueAt, new Date(Date.now() - KEPT_MS))));
    for (const row of await tx.select({ id, dueAt }).from(notifications).where(pending)) {
      wakeDeliveryAt(ctx, tx, row.id, row.dueAt);
    }
  });
}
