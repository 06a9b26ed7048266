import { type RunnerRow, runners, sessions } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq, sql } from 'drizzle-orm';
import { audit } from '../audit/record.ts';
import { type MemberContext, transact } from '../platform/context.ts';
import { endSession } from '../sessions/end.ts';
import { notEnded } from '../sessions/find.ts';
import { visibleRunners } from './connectivity.ts';
import { revokedTopic } from './link.ts';

/** The runner will never confirm anything again, so its sessions end as `lost`. */
export async function revokeRunner(ctx: MemberContext, runnerId: string): Promise<RunnerRow> {
  const isAdmin = ctx.role === 'owner' || ctx.role === 'admin';
  const seen = (await visibleRunners(ctx)).find(({ id }) => id === runnerId);
  if (seen && seen.ownerId !== ctx.userId && !isAdmin)
    throw new Failure('forbidden', 'Only its owner or an admin may revoke a runner.');
  const revoked = await transact(ctx, async (tx) => {
    const [runner] = await tx
      .update(runners)
      .set({ revokedAt: sql`coalesce(${runners.revokedAt}, now())` })
      .where(and(eq(runners.id, runnerId), isAdmin ? undefined : eq(runners.ownerId, ctx.userId)))
      .returning();
    if (!runner) throw new Failure('not_found', 'You have no runner with that id.');
    const live = await tx
      .select()
      .from(sessions)
      .where(and(eq(sessions.runnerId, runnerId), notEnded))
      .orderBy(sessions.id);
    for (const { id } of live) await endSession(tx, id, { reason: 'lost', detail: 'Its runner was revoked.' });
    await audit(tx, ctx, 'runner.revoked', runnerId, { name: runner.name });
    return runner;
  });
  ctx.bus.wake(revokedTopic(runnerId));
  return revoked;
}
