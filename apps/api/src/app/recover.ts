import { messages, prepared, repos, runs, schedules, sessions } from '@farhand/db';
import { sql } from 'drizzle-orm';
import pLimit from 'p-limit';
import { isActive } from '../features/runs/store.ts';
import { wakeActiveRuns } from '../features/runs/wake.ts';
import { wakeSchedulesOf } from '../features/schedules/wake.ts';
import type { Link } from '../fleet/links/link.ts';
import { linksByOrg, saveLastSeen } from '../fleet/runners/last-seen.ts';
import { inBackground } from '../platform/context.ts';
import type { OrgContext, Services } from '../session/context.ts';
import { resumeWatches } from '../session/lifecycle/watch.ts';
import { recoverSoon } from '../session/messages/deliver.ts';
import { isPending } from '../session/messages/queue.ts';
import { recoverDeliveriesOf } from '../session/messages/recover.ts';
import { notEnded, running } from '../session/process.ts';
import { resumeWork } from './sweep.ts';

const findWaiting = prepared<{ runnerId: string }, Record<'runs' | 'schedules' | 'watches' | 'messages', boolean>>(
  ({ runnerId }) => sql`
    select exists (select from ${runs} join ${sessions} on sessions.id = session_id where runner_id = ${runnerId} and ${isActive}) as runs,
      exists (select from ${schedules} join ${repos} on repos.id = repo_id where runner_id = ${runnerId}) as schedules,
      exists (select from ${sessions} where runner_id = ${runnerId} and ${notEnded} and not (${running})) as watches,
      exists (
        select from ${sessions} join ${messages} on session_id = sessions.id
        where runner_id = ${runnerId} and ${notEnded} and ${isPending}) as messages`,
);

/** A runner has connected. Most have nothing waiting for them, which one query shows. If that fails, everything is resumed. */
export async function resumeWorkOf(ctx: OrgContext, runnerId: string, sessionIds: string[]): Promise<void> {
  const [waiting = { runs: true, schedules: true, watches: true, messages: true }] = await ctx.db
    .readInOrg(ctx.orgId, findWaiting, { runnerId })
    .catch((err: unknown) => {
      ctx.log.warn({ err, runnerId }, 'looking for what waits for a runner failed');
      return [];
    });
  if (waiting.runs) inBackground(ctx, 'waking runs', wakeActiveRuns(ctx, [runnerId]));
  if (waiting.schedules) inBackground(ctx, 'waking schedules', wakeSchedulesOf(ctx, { runnerId }));
  if (waiting.watches) inBackground(ctx, 'resuming watches', resumeWatches(ctx, runnerId));
  if (waiting.messages) for (const id of sessionIds) recoverSoon(ctx, id);
}

const closed: Link[] = [];
/** So that a proxy that drops every link costs a few transactions for each org, and one connection. */
const oneAtATime = pLimit(1);

/** Saves when its runner was last heard and tells that runner's runs, along with all links that close in the meantime. */
export function noteClosed(services: Services, link: Link): void {
  if (closed.push(link) > 1) return;
  void oneAtATime(async () => {
    for (const [orgId, links] of linksByOrg(closed.splice(0))) {
      const runnerIds = links.map(({ runnerId }) => runnerId);
      const work = [saveLastSeen(services, links), wakeActiveRuns({ ...services, orgId }, runnerIds)];
      inBackground(services, 'noting closed links', Promise.all(work));
      await Promise.allSettled(work);
    }
  });
}

/** A node has gone, or this one was out of touch. Whatever was left half done is taken up now, and not at the next sweep. */
export function recoverFromBreak(services: Services): void {
  inBackground(services, 'resuming work', resumeWork(services));
  for (const [orgId, links] of linksByOrg(services.links.all())) {
    const runnerIds = links.map(({ runnerId }) => runnerId);
    inBackground(services, 'recovering deliveries', recoverDeliveriesOf({ ...services, orgId }, runnerIds));
  }
}
