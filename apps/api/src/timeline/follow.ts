import { BEAT_INTERVAL_MS, type FollowFrame } from '@farhand/protocol';
import { type OrgContext, transact } from '../platform/context.ts';
import { findTimeline, readEvents } from './read.ts';

/** Bounds what one slow follower holds in memory. */
const PAGE_EVENTS = 200;
/** Timers fire a little early or late; a beat this close to due goes now and not a whole interval on. */
const BEAT_SLACK_MS = 500;

/** Most looks find nothing new, and take one round trip. */
async function readOn(ctx: OrgContext, id: string, after: number): ReturnType<typeof readEvents> {
  const [timeline] = await ctx.db.readInOrg(ctx.orgId, findTimeline, { id });
  if (timeline && timeline.head <= after) return { items: [], next: null, head: timeline.head };
  return transact(ctx, (tx) => readEvents(tx, id, { after, limit: PAGE_EVENTS }));
}

/**
 * A timeline from `after` on, until `signal` aborts. The follower sets the pace. A beat comes only
 * after a read that succeeded, so that it vouches for the database as well as the connection.
 */
export async function* followTimeline(
  ctx: OrgContext,
  timelineId: string,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<FollowFrame> {
  let cursor = after;
  let beatDueAt = performance.now();
  for await (const items of ctx.bus.watch(timelineId, BEAT_INTERVAL_MS, signal)) {
    if (items?.[0]?.seq === cursor + 1 && items.length <= PAGE_EVENTS) {
      cursor += items.length;
      yield { type: 'events', items };
      continue;
    }
    for (let more = true; more && !signal.aborted; ) {
      const startedAt = performance.now();
      const page = await readOn(ctx, timelineId, cursor);
      if (startedAt >= beatDueAt) {
        beatDueAt = startedAt + BEAT_INTERVAL_MS - BEAT_SLACK_MS;
        yield { type: 'beat', head: page.head };
      }
      if (page.items.length > 0) yield { type: 'events', items: page.items };
      cursor += page.items.length;
      more = page.next !== null;
    }
  }
}
