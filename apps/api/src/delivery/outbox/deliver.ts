import { type OutboxRow, outbox } from '@farhand/db';
import { storable } from '@farhand/protocol';
import { and, asc, eq, gt, isNotNull, lt, ne, or, type SQL, sql } from 'drizzle-orm';
import { lockName, type Tx, transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { type Channel, type Outcome, SEND_DEADLINE_MS } from './channel.ts';
import { wakeDelivery } from './enqueue.ts';

const CLAIM_MS = 2 * SEND_DEADLINE_MS;
export const OUTBOX_KEPT_MS = 7 * 86_400_000;

/** Spelt as in the partial index. */
const pending = sql`${outbox.state} = 'pending'`;
const freeAt = sql`greatest(${outbox.dueAt}, ${outbox.claimedUntil})`;

function whenFree({ dueAt, claimedUntil }: OutboxRow): Date {
  return claimedUntil && claimedUntil > dueAt ? claimedUntil : dueAt;
}

/** The row that this recipient is to be sent next, or else the one that it waits for. */
async function nextFor(tx: Tx, recipientId: string, { atOnce }: Channel): Promise<OutboxRow | undefined> {
  const now = new Date();
  const first = async (filter: SQL | undefined, order: SQL = freeAt): Promise<OutboxRow[]> =>
    tx
      .select()
      .from(outbox)
      .where(and(eq(outbox.recipientId, recipientId), pending, filter))
      .orderBy(order)
      .limit(atOnce);
  const beingSent = await first(gt(outbox.claimedUntil, now));
  if (beingSent.length === atOnce) return beingSent[0];
  // Where order is kept, a row that was tried comes before all others. One that was postponed holds up none.
  const [tried] = atOnce === 1 ? await first(or(gt(outbox.failures, 0), isNotNull(outbox.claimedUntil))) : [];
  const isFree = sql`${freeAt} <= ${now.toISOString()}`;
  return tried ?? (await first(isFree, asc(outbox.position)))[0] ?? (await first(undefined))[0];
}

/** Takes the recipient's next row. If none can go yet, asks for a job at the time when one can. */
function claimNext(ctx: OrgContext, recipientId: string, channel: Channel): Promise<OutboxRow | undefined> {
  return transact(ctx, async (tx) => {
    await lockName(tx, `outbox:${recipientId}`);
    const row = await nextFor(tx, recipientId, channel);
    if (!row) return undefined;
    if (whenFree(row) > new Date()) return void wakeDelivery(ctx, tx, row, whenFree(row));
    const [claimed] = await tx
      .update(outbox)
      .set({ claimedUntil: new Date(Date.now() + CLAIM_MS) })
      .where(and(eq(outbox.id, row.id), pending))
      .returning();
    return claimed;
  });
}

function changesFor(outcome: Outcome, { failures }: OutboxRow, { retryDelaysMs }: Channel): Partial<OutboxRow> {
  if (outcome.is === 'postponed') return { dueAt: outcome.until, failures: 0 };
  const note = outcome.note === undefined ? null : storable(outcome.note);
  if (outcome.is !== 'retry') return { state: outcome.is, note, dueAt: new Date() };
  const delayMs = retryDelaysMs[failures];
  if (delayMs === undefined) return { state: 'failed', note, dueAt: new Date() };
  return { failures: failures + 1, note, dueAt: new Date(Date.now() + (outcome.afterMs ?? delayMs)) };
}

/** Sends what is due for this row's recipient. Safe to repeat, and to run many times at once. */
export async function deliver(ctx: OrgContext, channel: Channel, id: string): Promise<void> {
  const [woken] = await transact(ctx, (tx) =>
    tx.select({ recipientId: outbox.recipientId }).from(outbox).where(eq(outbox.id, id)),
  );
  while (woken && !ctx.stopping.aborted) {
    const row = await claimNext(ctx, woken.recipientId, channel);
    if (!row) return;
    const outcome = await channel.send(ctx, row).catch((err: unknown): Outcome => {
      ctx.log.error({ err, channel: row.channel }, 'sending from the outbox failed');
      return { is: 'retry', note: 'The server failed while sending. Its log has the cause.' };
    });
    const changes = { ...changesFor(outcome, row, channel), claimedUntil: null };
    if (changes.state && !channel.keepsContent) changes.content = {};
    await transact(ctx, (tx) => tx.update(outbox).set(changes).where(eq(outbox.id, row.id)));
  }
}

/** Makes lost wake-ups again, and forgets what is long settled. */
export async function sweepOutbox(ctx: OrgContext): Promise<void> {
  await transact(ctx, async (tx) => {
    const longAgo = new Date(Date.now() - OUTBOX_KEPT_MS);
    await tx.delete(outbox).where(and(ne(outbox.state, 'pending'), lt(outbox.dueAt, longAgo)));
    const soonest = tx.selectDistinctOn([outbox.recipientId]).from(outbox).where(pending);
    for (const row of await soonest.orderBy(outbox.recipientId, freeAt)) wakeDelivery(ctx, tx, row, whenFree(row));
  });
}
