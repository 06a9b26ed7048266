import { events } from '@farhand/db';
import { maskAll, type TimelineEvent, type TodoList } from '@farhand/protocol';
import { and, desc, eq, inArray, sql } from 'drizzle-orm';
import { readPaced, readPage } from '../../platform/pages.ts';
import type { MemberContext } from '../../session/context.ts';
import { visibleSession } from '../../session/find.ts';
import { dropsTodos, TodoLists } from '../../timeline/todos.ts';

/** The last whole list is mostly among the newest few changes, so the first page is short. */
const [FIRST_PAGE, PAGE, MAX_PAGES] = [4, 500, 10];

type Which = { before?: number; agentId?: string };

function readChanges(
  ctx: MemberContext,
  sessionId: string,
  before: number | undefined,
  limit: number,
): Promise<{ rows: TimelineEvent[]; more: boolean }> {
  return readPaced(ctx, async (tx) => {
    await visibleSession(tx, ctx, sessionId);
    const which = and(
      eq(events.timelineId, sessionId),
      inArray(events.type, ['todos.changed', 'conversation.changed']),
      before === undefined ? undefined : sql`${events.seq} < ${before}::bigint`,
    );
    const columns = { seq: events.seq, type: events.type, data: events.data };
    const query = tx.select(columns).from(events).where(which).orderBy(desc(events.seq));
    const { rows, more } = await readPage(tx, query, limit);
    return { rows: rows as TimelineEvent[], more };
  });
}

/** Reads back to the event that began the list, and then follows its changes forwards. */
export async function readTodos(ctx: MemberContext, sessionId: string, { before, agentId }: Which): Promise<TodoList> {
  const begins = (event: TimelineEvent): boolean =>
    dropsTodos(event) || (event.type === 'todos.changed' && event.data.whole && event.data.agentId === agentId);
  const found: TimelineEvent[] = [];
  for (let page = 0; page < MAX_PAGES; page++) {
    const { rows, more } = await readChanges(ctx, sessionId, found.at(-1)?.seq ?? before, page ? PAGE : FIRST_PAGE);
    found.push(...rows);
    if (!more || rows.some(begins)) break;
  }
  const lists = new TodoLists();
  for (const event of found.reverse()) lists.follow(event);
  return maskAll({ items: lists.of(agentId) });
}
