import { type FiringRow, firings, type ScheduleRow, schedules } from '@farhand/db';
import { MAX_FIRINGS, maskSecrets, storable } from '@farhand/protocol';
import { and, desc, eq, inArray, not, sql } from 'drizzle-orm';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { isOpen } from './wake.ts';

/** A schedule whose lock this transaction holds. No session's lock is taken under it. */
export interface LockedSchedule {
  readonly ctx: OrgContext;
  readonly tx: Tx;
  readonly row: Readonly<ScheduleRow>;
  update(changes: Partial<ScheduleRow>): Promise<void>;
}

/** Undefined if the schedule is gone. */
export function withSchedule<Value>(
  ctx: OrgContext,
  id: string,
  work: (schedule: LockedSchedule) => Promise<Value>,
): Promise<Value | undefined> {
  return transact(ctx, async (tx) => {
    const [row] = await tx.select().from(schedules).where(eq(schedules.id, id)).for('no key update');
    if (!row) return undefined;
    async function update(changes: Partial<ScheduleRow>): Promise<void> {
      const [changed] = await tx.update(schedules).set(changes).where(eq(schedules.id, id)).returning();
      Object.assign(row as ScheduleRow, changed);
    }
    return work({ ctx, tx, row, update });
  });
}

/** It is locked, so that its run cannot start meanwhile. */
export async function openFiring({ tx, row }: LockedSchedule): Promise<FiringRow | undefined> {
  const [firing] = await tx
    .select()
    .from(firings)
    .where(and(eq(firings.scheduleId, row.id), isOpen))
    .for('no key update');
  return firing;
}

/** Whoever waits for a firing watches its id. */
export async function changeFiring(tx: Tx, id: string, { reason, ...changes }: Partial<FiringRow>): Promise<void> {
  await tx
    .update(firings)
    .set({ ...changes, reason: reason && storable(maskSecrets(reason)) })
    .where(eq(firings.id, id));
  tx.wake(id);
}

/** A time that has a firing already gets no second. The oldest make room, unless they have work left. */
export async function addFiring(
  { tx, row }: LockedSchedule,
  firing: Pick<FiringRow, 'id' | 'state' | 'reason' | 'dueAt'> & Partial<FiringRow>,
): Promise<void> {
  await tx
    .insert(firings)
    .values({ ...firing, scheduleId: row.id, createdAt: sql`clock_timestamp()` })
    .onConflictDoNothing();
  const oldest = tx
    .select({ id: firings.id })
    .from(firings)
    .where(eq(firings.scheduleId, row.id))
    .orderBy(desc(firings.createdAt))
    .offset(MAX_FIRINGS);
  await tx
    .delete(firings)
    .where(and(inArray(firings.id, oldest), not(isOpen), sql`${firings.fate} is distinct from 'pending'`));
}
