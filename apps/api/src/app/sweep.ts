import { setTimeout as sleep } from 'node:timers/promises';
import { orgs } from '@farhand/db';
import pLimit from 'p-limit';
import { sweepOutbox } from '../delivery/outbox/deliver.ts';
import { wakeBots } from '../features/bots/hold.ts';
import { sweepBots } from '../features/bots/sweep.ts';
import { wakeOpenChats } from '../features/chat/wake.ts';
import { sweepComments } from '../features/comments/orphans.ts';
import { finishHandOvers } from '../features/hand-over/finish.ts';
import { notifyOfOfflineMachines } from '../features/notifications/offline.ts';
import { applyRetention } from '../features/orgs/erase.ts';
import { wakeDuePullRequests } from '../features/pull-requests/refresh.ts';
import { wakePendingWrites } from '../features/review/settle-writes.ts';
import { hasActiveRun } from '../features/runs/store.ts';
import { wakeActiveRuns } from '../features/runs/wake.ts';
import { sweepSchedules } from '../features/schedules/advance.ts';
import { wakeIndexIfBehind } from '../features/search/index-job.ts';
import { passOnTasks } from '../features/tasks/pass-on.ts';
import { priceEarlierReplies } from '../features/usage/price-later.ts';
import { publishAbsences } from '../features/webhooks/offline.ts';
import { sweepOAuth } from '../identity/oauth/sweep.ts';
import type { ServerConfig } from '../platform/config.ts';
import type { OrgContext, Services } from '../session/context.ts';
import { expireLaunches } from '../session/lifecycle/expire-launches.ts';
import { reapIdleSessions } from '../session/lifecycle/reap.ts';
import { resumeDeliveries } from '../session/messages/recover.ts';
import { returnStaleMessages } from '../session/messages/return-stale.ts';

/** Leaves most database connections to requests. */
const ORGS_AT_ONCE = 4;
/** An org that takes longer is waiting on something, such as a slow runner. It goes on beside the next ones. */
const MAX_WAIT_FOR_ORG_MS = 250;

/** One node sweeps, and each then saves when its own runners were last heard. */
export const SWEPT_TOPIC = 'swept';

type Step = (ctx: OrgContext) => Promise<void>;

/** A session that has a run is never idle. */
const reapSessions: Step = (ctx) => reapIdleSessions(ctx, hasActiveRun);

const STEPS: Step[] = [
  reapSessions,
  expireLaunches,
  finishHandOvers,
  returnStaleMessages,
  wakeOpenChats,
  wakeActiveRuns,
  sweepSchedules,
  resumeDeliveries,
  notifyOfOfflineMachines,
  publishAbsences,
  sweepOutbox,
  wakeBots,
  sweepBots,
  applyRetention,
  sweepComments,
  passOnTasks,
  wakeIndexIfBehind,
  priceEarlierReplies,
  wakeDuePullRequests,
  wakePendingWrites,
];

const beingSwept = new Set<string>();

export function sweepIntervalMs({ sweepSeconds, idleSeconds }: ServerConfig): number {
  return Math.ceil(Math.min(sweepSeconds, idleSeconds / 2) * 1000);
}

/** Does what is due by the clock, and whatever a lost wake-up left undone. */
export async function sweep(services: Services): Promise<void> {
  await inEachOrg(services, async (ctx) => {
    if (beingSwept.has(ctx.orgId)) return;
    beingSwept.add(ctx.orgId);
    await runSteps(ctx, STEPS);
    beingSwept.delete(ctx.orgId);
  });
  await sweepOAuth(services.db).catch((err: unknown) => services.log.error({ err }, 'sweepOAuth failed'));
  services.bus.wake(SWEPT_TOPIC);
}

/** At start and when a node goes, so that what it left half done does not wait for the first sweep. */
export function resumeWork(services: Services): Promise<void> {
  return inEachOrg(services, (ctx) =>
    runSteps(ctx, [wakeOpenChats, wakeActiveRuns, sweepSchedules, sweepOutbox, wakeBots, sweepBots]),
  );
}

/** Timers stand still while a laptop sleeps, so they would be late by as long again. */
export function catchUpAfterSleep(services: Services): Promise<void> {
  return inEachOrg(services, (ctx) => runSteps(ctx, [sweepSchedules]));
}

async function inEachOrg(services: Services, work: Step): Promise<void> {
  const all = await services.db.identity.select({ orgId: orgs.id }).from(orgs);
  const limit = pLimit(ORGS_AT_ONCE);
  const visit = (orgId: string): Promise<void> =>
    Promise.race([work({ ...services, orgId }), sleep(MAX_WAIT_FOR_ORG_MS)]);
  await Promise.all(all.map(({ orgId }) => limit(visit, orgId)));
}

async function runSteps(ctx: OrgContext, steps: Step[]): Promise<void> {
  for (const step of steps) {
    if (ctx.stopping.aborted) return;
    await step(ctx).catch((err: unknown) => ctx.log.error({ err, orgId: ctx.orgId }, `${step.name} failed`));
  }
}
