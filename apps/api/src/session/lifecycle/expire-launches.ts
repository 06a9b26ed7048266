import { sessions } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq, lt } from 'drizzle-orm';
import { attempt } from '../../platform/attempt.ts';
import { clockJumpedWithin } from '../../platform/sleep-clock.ts';
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../context.ts';
import { notEnded } from '../process.ts';
import { withSession } from '../with-session.ts';
import { endSession } from './end.ts';
import { LAUNCH_DEADLINE_MS } from './launch.ts';

/** Ends the rows whose launch passed its deadline, once their runner confirms that it has no such process. */
export async function expireLaunches(ctx: OrgContext): Promise<void> {
  // After a sleep, a launch that looks late may not have been sent yet.
  if (clockJumpedWithin(LAUNCH_DEADLINE_MS)) return;
  const isLate = and(
    notEnded,
    eq(sessions.state, 'starting'),
    lt(sessions.createdAt, new Date(Date.now() - LAUNCH_DEADLINE_MS)),
  );
  for (const { id: sessionId, runnerId } of await transact(ctx, (tx) => tx.select().from(sessions).where(isLate))) {
    const probe = await attempt(ctx.links.ask(runnerId, 'session.probe', { sessionId }));
    if (probe instanceof Failure || probe.alive) continue;
    await withSession(ctx, sessionId, (locked) =>
      endSession(locked, { reason: 'launch_failed', detail: 'The runner never started it.' }),
    );
  }
}
