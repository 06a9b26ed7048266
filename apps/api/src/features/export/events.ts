import type { TimelineEvent } from '@farhand/protocol';
import { readPaced } from '../../platform/pages.ts';
import type { MemberContext } from '../../session/context.ts';
import { visibleSession } from '../../session/find.ts';
import { readEvents } from '../../timeline/read.ts';

const PAGE_EVENTS = 200;

/** A session's timeline as far as it went when reading began. It fails if the member loses sight of it part-way. */
export async function* exportEvents(ctx: MemberContext, sessionId: string): AsyncGenerator<TimelineEvent> {
  let before: number | undefined;
  for (let after = 0; ; ) {
    const page = await readPaced(ctx, async (tx) => {
      await visibleSession(tx, ctx, sessionId);
      return readEvents(tx, sessionId, { after, before, limit: PAGE_EVENTS });
    });
    before ??= page.head + 1;
    yield* page.items;
    if (page.next === null) return;
    after = Number(page.next);
  }
}
