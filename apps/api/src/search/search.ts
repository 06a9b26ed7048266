import { events, repos, runners, sessions } from '@farhand/db';
import { type EventBody, maskAll, type SearchHit, type SearchQuery, type SearchResults } from '@farhand/protocol';
import { and, eq, ne, sql } from 'drizzle-orm';
import { type Member, type MemberContext, type Tx, transact } from '../platform/context.ts';
import { type OrderedQuery, readInTurn, readPage } from '../platform/pages.ts';
import { engineLabelSql } from '../runners/engines.ts';
import { visibleTo } from '../sessions/find.ts';
import { textOf } from './event-text.ts';
import { lastPosition } from './index-batch.ts';
import { awaitIndex } from './index-job.ts';
import { ANY_SEGMENT, segmentOf, toQuery } from './segments.ts';
import { snippetOf } from './snippet.ts';
import { parseTerms } from './terms.ts';

/** A search waits this long for the index, and then answers from what is there. */
const INDEX_WAIT_MS = 4000;
/** A phrase whose words are common apart has many false leads. After this long, the caller gets a `next`. */
const LONGEST_LOOK_MS = 2000;

/** An entry of the index that may be a hit. Only its event's text can tell. */
type Lead = { entry: number; id: string; seq: number };

async function ownersSeenBy(tx: Tx, member: Member): Promise<string[]> {
  const others = await tx
    .selectDistinct({ id: sessions.ownerId })
    .from(sessions)
    .where(and(ne(sessions.ownerId, member.userId), visibleTo(member)));
  return [member.userId, ...others.map(({ id }) => id)];
}

/**
 * The newest entries below `before` that match. The inner query has no `order by` and no join, so that it runs in
 * the order written and stops at its limit, without opening older segments.
 */
function leadsBefore(tx: Tx, member: Member, query: string, before: number, limit: number): Promise<Lead[]> {
  return tx.execute<Lead>(sql`
    select m.entry::float8, m.timeline_id as id, m.seq
    from (
      select m.* from generate_series(${segmentOf(before - 1)}::int, 0, -1) segment,
        search_matches(replace(${query}, ${ANY_SEGMENT}, segment::text)::tsquery) m
      where m.entry < ${before} and (select ${visibleTo(member)} from ${sessions} where ${sessions.id} = m.timeline_id)
      limit ${limit}
    ) m
    order by m.entry desc`);
}

type Opened = { entry: number; event: EventBody & { at: Date }; place: Omit<SearchHit, 'snippet' | 'marks' | 'at'> };

/** The events of the first leads, as many as fit a page. */
function openLeads(tx: Tx, leads: Lead[]): Promise<{ rows: Opened[]; more: boolean }> {
  const entry = sql<number>`lead.entry`;
  const query = tx
    .select({
      entry,
      event: { type: events.type, at: events.at, data: events.data },
      place: {
        sessionId: sessions.id,
        seq: events.seq,
        type: events.type,
        sessionTitle: sql<string | null>`coalesce(${sessions.name}, ${sessions.title})`,
        engine: sessions.engine,
        engineLabel: engineLabelSql(sessions.engine),
        repoName: repos.name,
      },
    })
    .from(sql`json_to_recordset(${JSON.stringify(leads)}::json) as lead (entry float8, id uuid, seq integer)`)
    .innerJoin(events, sql`${events.timelineId} = lead.id and ${events.seq} = lead.seq`)
    .innerJoin(sessions, eq(sessions.id, events.timelineId))
    .innerJoin(repos, eq(repos.id, sessions.repoId))
    .innerJoin(runners, eq(runners.id, sessions.runnerId))
    .orderBy(sql`${entry} desc`);
  return readPage(tx, query as OrderedQuery<unknown> as OrderedQuery<Opened>, leads.length);
}

/** Newest first, among the sessions that the member may see. It asks no runner. */
export async function search(ctx: MemberContext, { q, after = Infinity, limit }: SearchQuery): Promise<SearchResults> {
  const terms = parseTerms(q);
  const indexing = !(await awaitIndex(ctx, INDEX_WAIT_MS));
  const [owners, last] = await transact(ctx, (tx) => Promise.all([ownersSeenBy(tx, ctx), lastPosition(tx)]));
  const query = toQuery(owners, [...new Set(terms.flatMap(({ words }) => words))]);
  const items: SearchHit[] = [];
  let before = Math.min(after, last + 1);
  for (const deadline = performance.now() + LONGEST_LOOK_MS; ; ) {
    const { rows, more } = await readInTurn(ctx, async (tx) => {
      const leads = await leadsBefore(tx, ctx, query, before, limit + 1);
      const opened = leads.length > 0 ? await openLeads(tx, leads) : { rows: [], more: false };
      return { rows: opened.rows, more: opened.more || leads.length > limit };
    });
    for (const { entry, event, place } of rows) {
      const found = snippetOf(textOf(event), terms);
      // From the hit, and not from the last false lead: that would show where a masked secret has these words.
      if (found && items.length === limit) return { items, next: String(entry + 1), indexing };
      if (found)
        items.push({ ...place, ...found, sessionTitle: maskAll(place.sessionTitle), at: event.at.toISOString() });
      before = entry;
    }
    if (!more) return { items, next: null, indexing };
    if (performance.now() > deadline) return { items, next: String(before), indexing };
  }
}
