import { sessions, shares } from '@farhand/db';
import { type Overview, type Page, type Session, Shelf, type ShelfQuery } from '@farhand/protocol';
import { and, eq, inArray, type SQL, sql } from 'drizzle-orm';
import { afterPosition } from '../../platform/newest-first.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { notEnded } from '../../session/process.ts';
import { presentSessions } from './list.ts';

const SHELF_PAGE = 30;
/** The org's quota of live sessions is the real bound. */
const MAX_OPEN = 100_000;

/** An agent that has finished its turn is waiting for its next prompt, which one at work is not. */
function urgency({ needsYou, unread, connectivity, activity, watching }: Session): number {
  if (needsYou) return 0;
  if (unread) return 1;
  if (connectivity !== 'online' || watching) return 4;
  return activity === 'idle' ? 2 : 3;
}

/** Each way of seeing a session is its own range of an index. As one condition, they would have every row read. */
async function idsOnShelf(tx: Tx, { userId }: MemberContext, query: ShelfQuery): Promise<string[]> {
  const onShelf = and(
    eq(sessions.shelf, query.shelf),
    afterPosition({ createdAt: sessions.endedAt, id: sessions.id }, query),
  );
  const newest = sql`order by ended_at desc, id desc limit ${query.limit + 1}`;
  const range = (mine: SQL): SQL => sql`(select id, ended_at from ${sessions} where ${mine} and ${onShelf} ${newest})`;
  const rows = await tx.execute<{ id: string }>(sql`
    ${range(eq(sessions.ownerId, userId))}
    union select id, ended_at from ${shares} s, lateral ${range(sql`${sessions.repoId} = s.repo_id`)} r where s.user_id = ${userId} and s.repo_id is not null
    union select id, ended_at from ${shares} s, lateral ${range(sql`${sessions.id} = s.session_id`)} r where s.user_id = ${userId} and s.session_id is not null
    ${newest}`);
  return rows.map(({ id }) => id);
}

async function byId(ctx: MemberContext, ids: string[]): Promise<Map<string, Session>> {
  const found = await presentSessions(ctx, inArray(sessions.id, ids), ids.length);
  return new Map(found.map((session) => [session.id, session]));
}

function toShelf(ids: string[], found: Map<string, Session>, limit: number): Page<Session> {
  const items = ids.slice(0, limit).flatMap((id) => found.get(id) ?? []);
  const last = items.at(-1);
  return { items, next: last && ids.length > limit ? `${last.endedAt}_${last.id}` : null };
}

/** The latest to end comes first. */
export async function listShelf(ctx: MemberContext, query: ShelfQuery): Promise<Page<Session>> {
  const ids = await transact(ctx, (tx) => idsOnShelf(tx, ctx, query));
  return toShelf(ids, await byId(ctx, ids), query.limit);
}

export async function readOverview(ctx: MemberContext): Promise<Overview> {
  const live = await presentSessions(ctx, notEnded, MAX_OPEN);
  const ids = new Map<Shelf, string[]>();
  await transact(ctx, async (tx) => {
    for (const shelf of Shelf.options) ids.set(shelf, await idsOnShelf(tx, ctx, { shelf, limit: SHELF_PAGE }));
  });
  const ended = await byId(ctx, [...ids.values()].flat());
  const shelves = Object.fromEntries([...ids].map(([shelf, own]) => [shelf, toShelf(own, ended, SHELF_PAGE)]));
  // Within a rank they stay newest first, so that rows do not trade places under the pointer as agents work.
  const open = live.filter(({ id }) => !ended.has(id)).sort((a, b) => urgency(a) - urgency(b));
  return { open, shelves: shelves as Overview['shelves'] };
}
