import { screens } from '@farhand/db';
import { and, gt, inArray } from 'drizzle-orm';
import { readPaced, readPage } from '../../platform/pages.ts';
import type { MemberContext } from '../../session/context.ts';
import { lastLineOnScreen } from '../../session/last-line.ts';

/** The last line of each session's saved screen. A screen is read whole, since a secret may begin far above its end. */
export async function lastLinesOf(ctx: MemberContext, sessionIds: string[]): Promise<Map<string, string | undefined>> {
  const lines = new Map<string, string | undefined>();
  let after: string | undefined;
  for (let more = sessionIds.length > 0; more; ) {
    const unread = and(inArray(screens.sessionId, sessionIds), after ? gt(screens.sessionId, after) : undefined);
    const page = await readPaced(ctx, (tx) =>
      readPage(tx, tx.select().from(screens).where(unread).orderBy(screens.sessionId), sessionIds.length),
    );
    for (const { sessionId, text } of page.rows) lines.set(sessionId, lastLineOnScreen(text));
    [after, more] = [page.rows.at(-1)?.sessionId, page.more];
  }
  return lines;
}
