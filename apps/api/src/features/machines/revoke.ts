import { type RunnerRow, runners, sessions } from '@farhand/db';
import { type RevokedRunner, RUNNER_REVOKED } from '@farhand/protocol';
import { and, eq, sql } from 'drizzle-orm';
import { revokedTopic } from '../../fleet/links/link.ts';
import { getRunnerToManage, presentRunner } from '../../fleet/runners/connectivity.ts';
import { accessTopic } from '../../identity/access-changes.ts';
import { audit } from '../../identity/audit.ts';
import { deleteLoginTokens } from '../../identity/tokens.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { endSession } from '../../session/lifecycle/end.ts';
import { notEnded } from '../../session/process.ts';
import { withSessionIn } from '../../session/with-session.ts';
import { wakeSchedulesOf } from '../schedules/wake.ts';

function stillRunning(subject: string, machine: string): string {
  return `${subject} may still be running on ${machine}, out of Farhand's reach. To be sure, run \`farhand runner stop-sessions\` there.`;
}

/** The runner will never confirm anything again, so its sessions end as `lost`, though nothing has stopped them. */
export async function revokeRunner(ctx: MemberContext, runnerId: string): Promise<RevokedRunner> {
  const { name } = await getRunnerToManage(ctx, runnerId);
  const { runner, count } = await transact(ctx, async (tx) => {
    const [runner] = (await tx
      .update(runners)
      .set({ revokedAt: sql`coalesce(${runners.revokedAt}, now())` })
      .where(eq(runners.id, runnerId))
      .returning()) as [RunnerRow];
    const live = await tx
      .select()
      .from(sessions)
      .where(and(eq(sessions.runnerId, runnerId), notEnded))
      .orderBy(sessions.id);
    const detail = `${RUNNER_REVOKED} ${stillRunning('It', name)}`;
    for (const { id } of live)
      await withSessionIn(ctx, tx, id, (session) => endSession(session, { reason: 'lost', detail }));
    await audit(tx, ctx, 'runner.revoked', runnerId, { name });
    // Before the commit, so that no failure leaves a machine that reads as revoked with a token that works.
    await deleteLoginTokens(ctx.db, runnerId);
    return { runner, count: live.length };
  });
  ctx.bus.wake(revokedTopic(runnerId));
  ctx.bus.wake(accessTopic(ctx.orgId));
  await wakeSchedulesOf(ctx, { runnerId });
  const notice = count > 0 ? stillRunning(count === 1 ? '1 session' : `${count} sessions`, name) : null;
  return { ...presentRunner(ctx, runner), notice };
}
