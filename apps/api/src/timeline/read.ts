import { events, prepared, type Transaction, timelines } from '@farhand/db';
import { type EventType, Failure, maskAll, type Page, type TimelineEvent } from '@farhand/protocol';
import { and, asc, between, desc, eq, inArray, lt, type SQL, sql } from 'drizzle-orm';
import { countFitting, type OrderedQuery, readPage } from '../platform/pages.ts';

export interface Range {
  after?: number;
  /** Without `after`, the page ends here and `next` leads further back. */
  before?: number;
  limit: number;
  maxBytes?: number;
}

type Row = { seq: number; type: string; at: Date; data: unknown };

const MAX_LAST_PAGES = 8;

function select(tx: Transaction, timelineId: string, which: SQL | undefined, order: typeof asc): OrderedQuery<Row> {
  return tx
    .select({ seq: events.seq, type: events.type, at: events.at, data: events.data })
    .from(events)
    .where(and(eq(events.timelineId, timelineId), which))
    .orderBy(order(events.seq));
}

/** Events are never rewritten, so what an earlier version stored whole is masked here. */
function toEvent(row: Row): TimelineEvent {
  return { ...row, at: row.at.toISOString(), data: maskAll(row.data) } as TimelineEvent;
}

export const findTimeline = prepared<{ id: string }, { head: number }>(
  ({ id }) => sql`select head from ${timelines} where id = ${id}`,
);

export function noSuchTimeline(): Failure {
  return new Failure('not_found', 'That timeline has been deleted.');
}

/** Numbers have no gaps, so a page is a range of them, whatever the timeline's length. Large events end it early. */
export async function readEvents(
  tx: Transaction,
  timelineId: string,
  range: Range,
): Promise<Page<TimelineEvent> & { head: number }> {
  const [timeline] = await findTimeline(tx, { id: timelineId });
  if (!timeline) throw noSuchTimeline();
  const { head } = timeline;

  const end = Math.min(head, (range.before ?? Infinity) - 1);
  const backwards = range.before !== undefined && range.after === undefined;
  const first = backwards ? Math.max(1, end - range.limit + 1) : (range.after ?? 0) + 1;
  const last = Math.min(end, first + range.limit - 1);
  if (first > last) return { items: [], next: null, head };

  const query = select(tx, timelineId, between(events.seq, first, last), backwards ? desc : asc);
  const rows = await query.limit(await countFitting(tx, query, range.limit, range.maxBytes));
  const edge = rows.at(-1)?.seq;
  if (edge === undefined) throw noSuchTimeline();
  const more = backwards ? edge > 1 : edge < end;
  return { items: (backwards ? rows.reverse() : rows).map(toEvent), next: more ? String(edge) : null, head };
}

/** The last `limit` events of these types, oldest first. Of very large events it gives only the newest few pages. */
export async function lastEvents<Type extends EventType>(
  tx: Transaction,
  timelineId: string,
  types: Type[],
  limit: number,
): Promise<Extract<TimelineEvent, { type: Type }>[]> {
  const found: TimelineEvent[] = [];
  for (let pages = 0; pages < MAX_LAST_PAGES && found.length < limit; pages++) {
    const oldest = found.at(-1);
    const which = and(inArray(events.type, types), oldest && lt(events.seq, oldest.seq));
    const { rows, more } = await readPage(tx, select(tx, timelineId, which, desc), limit - found.length);
    found.push(...rows.map(toEvent));
    if (!more) break;
  }
  return found.reverse() as Extract<TimelineEvent, { type: Type }>[];
}
