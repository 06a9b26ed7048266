import { runners } from '@farhand/db';
import { eq, sql } from 'drizzle-orm';
import { transact } from '../platform/context.ts';
import type { Link } from './link.ts';

/** Saved when a link closes, and by each sweep in case the server is killed first. */
export async function recordLastSeen({ ctx, runnerId, peer }: Link): Promise<void> {
  const heardAt = new Date(peer.heardAt).toISOString();
  await transact(ctx, (tx) =>
    tx
      .update(runners)
      .set({ lastSeenAt: sql`greatest(${runners.lastSeenAt}, ${heardAt}::timestamptz)` })
      .where(eq(runners.id, runnerId)),
  );
}
