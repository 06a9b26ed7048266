import { events, repos, runners, sessions, type Transaction } from '@farhand/db';
import { type EventBody, maskAll, type SearchHit, type SearchQuery, type SearchResults } from '@farhand/protocol';
import { and, eq, ne, sql } from 'drizzle-orm';
import { engineLabelSql } from '../../fleet/runners/engines.ts';
import type { Member } from '../../platform/member.ts';
import { type OrderedQuery, readPaced, readPage } from '../../platform/pages.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { visibleTo } from '../../session/find.ts';
import { textOf } from './event-text.ts';
import { lastPosition } from './index-batch.ts';
import { awaitIndex } from './index-job.ts';
import { ANY_SEGMENT, segmentOf, toQuery } from './segments.ts';
import { snippetOf } from './snippet.ts';
import { parseTerms } from './terms.ts';

/** A search waits this long for the index, and then answers from what is there. */
const INDEX_WAIT_MS = 4000;
/** A phrase whose words are common apart has many false candidates. After this long, the caller gets a `next`. */
const MAX_LOOK_MS = 2000;

/** An entry of the index that may be a hit. Only its event's text can tell. */
type Candidate = { entry: number; id: string; seq: number };

async function ownersSeenBy(tx: Transaction, member: Member): Promise<string[]> {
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
function candidatesBefore(
  tx: Transaction,
  member: Member,
  query: string,
  before: number,
  limit: number,
): Promise<Candidate[]> {
  return tx.execute<Candidate>(sql`
    select m.entry::float8, m.timeline_id as id, m.seq
    from (
      select m.* from generate_series(${segmentOf(before - 1)}::int, 0, -1) segment,
        search_matches(replace(${query}, ${ANY_SEGMENT}, segment::text)::tsquery) m
      where m.entry < ${before} and (select ${visibleTo(member)} from ${sessions} where ${sessions.id} = m.timeline_id)
      limit ${limit}
    ) m
    order by m.entry desc`);
}

type Found = { entry: number; event: EventBody & { at: Date }; place: Omit<SearchHit, 'snippet' | 'marks' | 'at'> };

/** The events of the first candidates, as many as fit a page. */
function readCandidates(tx: Transaction, candidates: Candidate[]): Promise<{ rows: Found[]; more: boolean }> {
  const entry = sql<number>`candidate.entry`;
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
    .from(sql`json_to_recordset(${JSON.stringify(candidates)}::json) as candidate (entry float8, id uuid, seq integer)`)
    .innerJoin(events, sql`${events.timelineId} = candidate.id and ${events.seq} = candidate.seq`)
    .innerJoin(sessions, eq(sessions.id, events.timelineId))
    .innerJoin(repos, eq(repos.id, sessions.repoId))
    .innerJoin(runners, eq(runners.id, sessions.runnerId))
    .orderBy(sql`${entry} desc`);
  return readPage(tx, query as OrderedQuery<unknown> as OrderedQuery<Found>, candidates.length);
}

/** Newest first, among the sessions that the member may see. It asks no runner. */
export async function search(ctx: MemberContext, { q, after = Infinity, limit }: SearchQuery): Promise<SearchResults> {
  const terms = parseTerms(q);
  const indexing = !(await awaitIndex(ctx, INDEX_WAIT_MS));
  const [owners, last] = await transact(ctx, (tx) => Promise.all([ownersSeenBy(tx, ctx), lastPosition(tx)]));
  const query = toQuery(owners, [...new Set(terms.flatMap(({ words }) => words))]);
  const items: SearchHit[] = [];
  let before = Math.min(after, last + 1);
  for (const deadline = performance.now() + MAX_LOOK_MS; ; ) {
    const { rows, more } = await readPaced(ctx, async (tx) => {
      const candidates = await candidatesBefore(tx, ctx, query, before, limit + 1);
      const found = candidates.length > 0 ? await readCandidates(tx, candidates) : { rows: [], more: false };
      return { rows: found.rows, more: found.more || candidates.length > limit };
    });
    for (const { entry, event, place } of rows) {
      const found = snippetOf(textOf(event), terms);
      // From the hit, and not from the last false candidate: that would show where a masked secret has these words.
      if (found && items.length === limit) return { items, next: String(entry + 1), indexing };
      if (found)
        items.push({ ...place, ...found, sessionTitle: maskAll(place.sessionTitle), at: event.at.toISOString() });
      before = entry;
    }
    if (!more) return { items, next: null, indexing };
    if (performance.now() > deadline) return { items, next: String(before), indexing };
  }
}
