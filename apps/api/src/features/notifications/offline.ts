import { runners, sessions } from '@farhand/db';
import { and, between, eq } from 'drizzle-orm';
import { type Notification, notifyOwner } from '../../delivery/notify.ts';
import { connectivityOf } from '../../fleet/runners/connectivity.ts';
import { engineInfo } from '../../fleet/runners/engines.ts';
import { attempt } from '../../platform/attempt.ts';
import { clockJumpedWithin } from '../../platform/sleep-clock.ts';
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { running } from '../../session/process.ts';
import { withSession } from '../../session/with-session.ts';

/** An older absence is not told. This is shorter than notifications are kept, so that none is told twice. */
const RECENT_MS = 86_400_000;

/** One notification for each absence. After a node starts, wakes or goes, machines get the same time to come back. */
export async function notifyOfOfflineMachines(ctx: OrgContext): Promise<void> {
  const { offlineSeconds } = ctx.config;
  if (Date.now() - ctx.links.nodesChangedAt < offlineSeconds * 1000 || clockJumpedWithin(offlineSeconds * 1000)) return;
  const [from, to] = [new Date(Date.now() - RECENT_MS), new Date(Date.now() - offlineSeconds * 1000)];
  const silent = await transact(ctx, (tx) =>
    tx
      .select({ id: sessions.id, engine: sessions.engine, runner: runners })
      .from(sessions)
      .innerJoin(runners, eq(runners.id, sessions.runnerId))
      .where(and(running, eq(sessions.activity, 'working'), between(runners.lastSeenAt, from, to))),
  );
  for (const { id, engine, runner } of silent) {
    if (connectivityOf(ctx, runner) !== 'offline' || !engineInfo(runner, engine).agent) continue;
    const notification: Notification = {
      kind: 'offline',
      key: `offline:${runner.id}:${runner.lastSeenAt?.getTime()}`,
      title: `${runner.name} went offline mid-turn`,
      body: 'If the machine is asleep, so is the agent. Wake it, and check its connection.',
    };
    await attempt(withSession(ctx, id, (session) => notifyOwner(session, notification)));
  }
}
