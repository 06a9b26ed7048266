import { BEAT_INTERVAL_MS, type FollowFrame, MAX_PAGE_BYTES, type TimelineEvent } from '@farhand/protocol';
import type { AsMember } from '../platform/context.ts';
import { readPaced } from '../platform/pages.ts';
import { takeReadSlot } from '../platform/read-slots.ts';
import { findTimeline, noSuchTimeline, readEvents } from './read.ts';

/** These bound what one slow follower holds in memory. */
const PAGE = { limit: 200, maxBytes: MAX_PAGE_BYTES / 8 };
/** Timers fire a little early or late; a beat this close to due goes now and not a whole interval on. */
const BEAT_SLACK_MS = 500;

export interface Following {
  timelineId: string;
  after: number;
  signal: AbortSignal;
  /** A frame as it goes on the wire. */
  encode(frame: FollowFrame): string;
  /** Resolves when the follower has taken the bytes. */
  send(bytes: Buffer): Promise<void>;
}

/** Only the bytes are kept while the follower takes its time, and not the events as well. */
type Chunk = { bytes: Buffer; count: number };

function toChunk({ encode }: Following, items: TimelineEvent[]): Chunk {
  return { bytes: Buffer.from(encode({ type: 'events', items })), count: items.length };
}

async function encodeFresh(ctx: AsMember, following: Following, items: TimelineEvent[]): Promise<Chunk> {
  const release = await takeReadSlot(ctx, following.signal);
  let chunk: Chunk | undefined;
  try {
    chunk = toChunk(following, items);
    return chunk;
  } finally {
    release(chunk?.bytes.length ?? 0);
  }
}

async function readNext(ctx: AsMember, following: Following, after: number): Promise<Chunk> {
  const { timelineId, signal } = following;
  const page = await readPaced(ctx, (tx) => readEvents(tx, timelineId, { ...PAGE, after }), signal);
  return toChunk(following, page.items);
}

/** Gives the count of events. It is a function of its own, so that no page stays in memory while the next is awaited. */
async function sendChunk({ send }: Following, reading: Promise<Chunk>): Promise<number> {
  const { bytes, count } = await reading;
  await send(bytes);
  return count;
}

/**
 * Sends a timeline from `after` on, until `signal` aborts. The follower sets the pace. A beat comes only
 * after a read that succeeded, so that it shows that the database works as well as the connection.
 */
export async function followTimeline(ctx: AsMember, following: Following): Promise<void> {
  const { timelineId: id, signal, encode, send } = following;
  let cursor = following.after;
  let beatDueAt = performance.now();
  for await (const items of ctx.bus.watch(id, BEAT_INTERVAL_MS, signal)) {
    if (items?.[0]?.seq === cursor + 1 && items.length <= PAGE.limit) {
      cursor += await sendChunk(following, encodeFresh(ctx, following, items));
      continue;
    }
    for (let more = true; more && !signal.aborted; ) {
      const startedAt = performance.now();
      // Most checks find nothing new, and end after this small query.
      const [timeline] = await ctx.db.readInOrg(ctx.orgId, findTimeline, { id });
      if (!timeline) throw noSuchTimeline();
      if (startedAt >= beatDueAt) {
        beatDueAt = startedAt + BEAT_INTERVAL_MS - BEAT_SLACK_MS;
        await send(Buffer.from(encode({ type: 'beat', head: timeline.head })));
      }
      if (timeline.head <= cursor) break;
      cursor += await sendChunk(following, readNext(ctx, following, cursor));
      more = cursor < timeline.head;
    }
  }
}
