import { OUTBOX_JOBS } from '../delivery/outbox/channel.ts';
import { deliver } from '../delivery/outbox/deliver.ts';
import { pushChannel } from '../delivery/push/channel.ts';
import { webhookChannel } from '../delivery/webhook/channel.ts';
import { botChannel } from '../features/bots/channel.ts';
import { handleUpdates } from '../features/bots/handle-updates.ts';
import { UPDATES_JOB } from '../features/bots/receive.ts';
import { relayChat } from '../features/bots/relay.ts';
import { RELAY_JOB } from '../features/bots/wake-relay.ts';
import { answerTurns } from '../features/chat/answer-turns.ts';
import { CHAT_JOB } from '../features/chat/wake.ts';
import { LOOK_JOB, lookForPullRequest } from '../features/pull-requests/look.ts';
import { REFRESH_JOB, refreshPullRequests } from '../features/pull-requests/refresh.ts';
import { SETTLE_JOB, settleWrites } from '../features/review/settle-writes.ts';
import { advanceRun } from '../features/runs/advance.ts';
import { RUN_JOB } from '../features/runs/wake.ts';
import { advanceSchedule } from '../features/schedules/advance.ts';
import { SCHEDULE_JOB, SCHEDULE_TIMER, wakeSchedule } from '../features/schedules/wake.ts';
import { INDEX_JOB, indexBacklog } from '../features/search/index-job.ts';
import type { JobHandlers, JobKind } from '../platform/jobs.ts';
import type { OrgContext, Services } from '../session/context.ts';
import { DELIVERY_JOB, recoverDelivery } from '../session/messages/deliver.ts';
import { sweep } from './sweep.ts';

/** What does each kind of job. */
export function jobHandlers(services: Services): JobHandlers {
  const handlers: [JobKind, (ctx: OrgContext, id: string) => Promise<void>][] = [
    [CHAT_JOB, answerTurns],
    [RUN_JOB, advanceRun],
    [SCHEDULE_JOB, advanceSchedule],
    [SCHEDULE_TIMER, wakeSchedule],
    [OUTBOX_JOBS.push, (ctx, id) => deliver(ctx, pushChannel, id)],
    [OUTBOX_JOBS.webhook, (ctx, id) => deliver(ctx, webhookChannel, id)],
    [OUTBOX_JOBS.slack, (ctx, id) => deliver(ctx, botChannel, id)],
    [OUTBOX_JOBS.telegram, (ctx, id) => deliver(ctx, botChannel, id)],
    [UPDATES_JOB, handleUpdates],
    [RELAY_JOB, relayChat],
    [DELIVERY_JOB, recoverDelivery],
    [INDEX_JOB, indexBacklog],
    [LOOK_JOB, lookForPullRequest],
    [REFRESH_JOB, refreshPullRequests],
    [SETTLE_JOB, settleWrites],
  ];
  return {
    sweep: () => sweep(services),
    kinds: handlers.map(([kind, handle]) => [kind, ({ orgId, id }) => handle({ ...services, orgId }, id)]),
  };
}
