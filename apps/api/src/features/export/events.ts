import { events, type Transaction } from '@farhand/db';
import type { TimelineEvent } from '@farhand/protocol';
import { and, between, eq, inArray, sql } from 'drizzle-orm';
import { readPaced } from '../../platform/pages.ts';
import type { MemberContext } from '../../session/context.ts';
import { visibleSession } from '../../session/find.ts';
import { readEvents } from '../../timeline/read.ts';

const PAGE_EVENTS = 200;

/** Leaves out the pieces of each reply whose whole message has come by `last`. */
async function withoutReplacedPieces(
  tx: Transaction,
  sessionId: string,
  page: TimelineEvent[],
  last: number,
): Promise<TimelineEvent[]> {
  const replyIds = [...new Set(page.flatMap(({ type, data }) => (type === 'assistant.delta' ? data.replyId : [])))];
  if (replyIds.length === 0) return page;
  const replyId = sql<string>`${events.data} ->> 'replyId'`;
  const isLater = and(eq(events.timelineId, sessionId), between(events.seq, page[0]?.seq ?? 1, last));
  const whole = await tx
    .select({ replyId })
    .from(events)
    .where(and(isLater, eq(events.type, 'assistant.message'), inArray(replyId, replyIds)))
    .orderBy(events.seq)
    .limit(replyIds.length);
  return page.filter(
    ({ type, data }) => type !== 'assistant.delta' || !whole.some((one) => one.replyId === data.replyId),
  );
}

/** A session's timeline as far as it went when reading began. It fails if the member loses sight of it part-way. */
export async function* exportEvents(ctx: MemberContext, sessionId: string): AsyncGenerator<TimelineEvent> {
  let before: number | undefined;
  for (let after = 0; ; ) {
    const page = await readPaced(ctx, async (tx) => {
      await visibleSession(tx, ctx, sessionId);
      const { items, next, head } = await readEvents(tx, sessionId, { after, before, limit: PAGE_EVENTS });
      before ??= head + 1;
      return { items: await withoutReplacedPieces(tx, sessionId, items, before - 1), next };
    });
    yield* page.items;
    if (page.next === null) return;
    after = Number(page.next);
  }
}
