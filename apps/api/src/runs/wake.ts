import { runs, sessions } from '@farhand/db';
import { and, eq, inArray } from 'drizzle-orm';
import { inBackground, type OrgContext, transact } from '../platform/context.ts';
import { isActive } from './store.ts';

export function wakeRun(ctx: OrgContext, sessionId: string): void {
  inBackground(ctx, 'waking a run', ctx.jobs.wake('run', { orgId: ctx.orgId, id: sessionId }));
}

/** Those of some runners, or all of the org's. */
export async function wakeActiveRuns(ctx: OrgContext, runnerIds?: string[]): Promise<void> {
  const active = await transact(ctx, (tx) =>
    tx
      .select({ sessionId: runs.sessionId })
      .from(runs)
      .innerJoin(sessions, eq(sessions.id, runs.sessionId))
      .where(and(isActive, runnerIds && inArray(sessions.runnerId, runnerIds))),
  );
  for (const { sessionId } of active) wakeRun(ctx, sessionId);
}
