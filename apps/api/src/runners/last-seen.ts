import { runners } from '@farhand/db';
import { LINK_CLOSE } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import pLimit from 'p-limit';
import { inBackground, type OrgContext, transact } from '../platform/context.ts';
import { wakeActiveRuns } from '../runs/wake.ts';
import type { Link } from './link.ts';

export function linksByOrg(links: Link[]): [OrgContext, Link[]][] {
  const byOrg = new Map<string, [OrgContext, Link[]]>();
  for (const link of links) {
    const group = byOrg.get(link.ctx.orgId) ?? [link.ctx, []];
    group[1].push(link);
    byOrg.set(link.ctx.orgId, group);
  }
  return [...byOrg.values()];
}

/**
 * Saves when each runner was last heard: as its link closes, and at each sweep in case the node is killed first. A link
 * whose runner turns out to be revoked, with no word of it having reached this node, is closed.
 */
export async function reviewLinks(all: Link[]): Promise<void> {
  for (const [ctx, links] of linksByOrg(all)) {
    const heard = JSON.stringify(links.map(({ runnerId, heardAt }) => ({ id: runnerId, at: new Date(heardAt) })));
    const rows = await transact(ctx, (tx) =>
      // Locked in one order, since two nodes may both hold a runner for a moment.
      tx.execute<{ id: string; allowed: boolean }>(sql`
        with heard as (
          select id, at from ${runners} join jsonb_to_recordset(${heard}::jsonb) as given (id uuid, at timestamptz) using (id)
          order by id for no key update of runners)
        update ${runners} set last_seen_at = greatest(last_seen_at, heard.at) from heard where runners.id = heard.id
        returning runners.id, revoked_at is null as allowed`),
    );
    const allowed = new Set(rows.filter((row) => row.allowed).map(({ id }) => id));
    for (const link of links) if (!allowed.has(link.runnerId)) link.close(LINK_CLOSE.revoked);
  }
}

const closed: Link[] = [];
/** One at a time, so that a proxy that drops every link costs a few transactions for each org, and one connection. */
const inTurn = pLimit(1);

/** Saves when its runner was last heard and tells that runner's runs, along with all that close in the meantime. */
export function noteClosed(link: Link): void {
  if (closed.push(link) > 1) return;
  void inTurn(async () => {
    for (const [ctx, links] of linksByOrg(closed.splice(0))) {
      const [saved, woken] = [
        reviewLinks(links),
        wakeActiveRuns(
          ctx,
          links.map(({ runnerId }) => runnerId),
        ),
      ];
      inBackground(ctx, 'saving when a runner was last heard', saved);
      inBackground(ctx, 'waking runs', woken);
      await Promise.allSettled([saved, woken]);
    }
  });
}
