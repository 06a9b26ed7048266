import { type PendingWriteRow, pendingWrites, type SessionRow, sessions } from '@farhand/db';
import { type ErrorCode, Failure } from '@farhand/protocol';
import { and, eq, lt, sql } from 'drizzle-orm';
import { attempt } from '../../platform/attempt.ts';
import { wakeJob } from '../../platform/context.ts';
import type { JobKind } from '../../platform/jobs.ts';
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { folderOf } from '../../session/workspace.ts';
import { recordMerge } from './merge.ts';
import { isPendingWrite } from './pending-writes.ts';
import { GIT_DEADLINE_MS } from './reach.ts';
import { recordRestore } from './record-restore.ts';

/** Its target is a session. */
export const SETTLE_JOB: JobKind = { name: 'pending-writes', slots: 2 };

/** A younger request may not have been sent yet, and the machine would then say that it was not done. */
const WAS_SENT = lt(pendingWrites.askedAt, sql`now() - interval '5 seconds'`);
/** After any other failure, such as a folder that is gone, the machine will never know. */
const ASK_AGAIN: ErrorCode[] = ['runner_offline', 'busy', 'unavailable'];

/** For the sweep. */
export async function wakePendingWrites(ctx: OrgContext): Promise<void> {
  const waiting = await transact(ctx, (tx) =>
    tx
      .selectDistinct({ id: sessions.id, runnerId: sessions.runnerId })
      .from(pendingWrites)
      .innerJoin(sessions, eq(sessions.id, pendingWrites.sessionId))
      .where(WAS_SENT),
  );
  for (const { id, runnerId } of waiting) if (ctx.links.online(runnerId)) wakeJob(ctx, SETTLE_JOB, id);
}

async function recordIfDone(ctx: OrgContext, session: SessionRow, write: PendingWriteRow): Promise<void> {
  const { id, kind, askedBy } = write;
  const folder = await folderOf(ctx, session);
  if (!folder) return;
  const { restored, merged } = await ctx.links.ask(
    session.runnerId,
    'review.outcome',
    { ...folder, id, kind },
    GIT_DEADLINE_MS,
  );
  const asAsker = { ...ctx, userId: askedBy.id, name: askedBy.name };
  if (restored) await recordRestore(asAsker, session, restored);
  if (merged && kind !== 'restore') await recordMerge(asAsker, session.id, { id, kind }, merged);
}

/** Records the session's writes that were done although their answer was lost. It starts none. */
export async function settleWrites(ctx: OrgContext, sessionId: string): Promise<void> {
  const due = await transact(ctx, (tx) =>
    tx
      .select({ write: pendingWrites, session: sessions })
      .from(pendingWrites)
      .innerJoin(sessions, eq(sessions.id, pendingWrites.sessionId))
      .where(and(eq(sessions.id, sessionId), WAS_SENT))
      .orderBy(pendingWrites.askedAt),
  );
  for (const { write, session } of due) {
    const failure = await attempt(recordIfDone(ctx, session, write));
    if (failure instanceof Failure) {
      ctx.log.info({ code: failure.code, sessionId }, 'the outcome of a write is not known');
      if (ASK_AGAIN.includes(failure.code)) return;
    }
    const isUnrepeated = eq(pendingWrites.askedAt, write.askedAt);
    await transact(ctx, (tx) => tx.delete(pendingWrites).where(and(isPendingWrite(write), isUnrepeated)));
  }
}
