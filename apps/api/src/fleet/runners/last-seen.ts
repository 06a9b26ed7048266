import { runners } from '@farhand/db';
import { LINK_CLOSE } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { transact } from '../../platform/transaction.ts';
import type { Fleet } from '../context.ts';
import type { Link } from '../links/link.ts';

export function linksByOrg(links: Link[]): Map<string, Link[]> {
  const byOrg = new Map<string, Link[]>();
  for (const link of links) byOrg.get(link.orgId)?.push(link) ?? byOrg.set(link.orgId, [link]);
  return byOrg;
}

/**
 * Saves when each runner was last heard: as its link closes, and at each sweep in case the node is killed first. A link
 * whose runner turns out to be revoked, with no word of it having reached this node, is closed.
 */
export async function saveLastSeen(fleet: Fleet, all: Link[] = fleet.links.all()): Promise<void> {
  for (const [orgId, links] of linksByOrg(all)) {
    const heard = JSON.stringify(links.map(({ runnerId, heardAt }) => ({ id: runnerId, at: new Date(heardAt) })));
    const rows = await transact({ ...fleet, orgId }, (tx) =>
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
