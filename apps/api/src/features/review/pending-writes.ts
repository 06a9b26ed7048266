import { type PendingWriteRow, pendingWrites, type SessionRow } from '@farhand/db';
import type { WriteKind } from '@farhand/protocol';
import { and, eq, type SQL, sql } from 'drizzle-orm';
import { requireOnline } from '../../fleet/runners/connectivity.ts';
import { personOf } from '../../platform/member.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { withSession } from '../../session/with-session.ts';

export function isPendingWrite({ sessionId, id }: Pick<PendingWriteRow, 'sessionId' | 'id'>): SQL | undefined {
  return and(eq(pendingWrites.sessionId, sessionId), eq(pendingWrites.id, id));
}

/** Runs `askAndRecord`. Unless that succeeds, a row stays, and the sweep asks the machine what came of the request. */
export async function whilePending<Value>(
  ctx: MemberContext,
  { id: sessionId, runnerId }: SessionRow,
  request: { kind: WriteKind; id: string },
  askAndRecord: () => Promise<Value>,
): Promise<Value> {
  await requireOnline(ctx, runnerId);
  await withSession(ctx, sessionId, ({ tx }) =>
    tx
      .insert(pendingWrites)
      .values({ sessionId, ...request, askedBy: personOf(ctx) })
      .onConflictDoUpdate({ target: [pendingWrites.sessionId, pendingWrites.id], set: { askedAt: sql`now()` } }),
  );
  const value = await askAndRecord();
  await transact(ctx, (tx) => tx.delete(pendingWrites).where(isPendingWrite({ sessionId, id: request.id })));
  return value;
}
