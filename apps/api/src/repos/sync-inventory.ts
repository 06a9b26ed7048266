import { repos, runners } from '@farhand/db';
import { type Inventory, mapStrings, storable } from '@farhand/protocol';
import { and, eq, isNull, notInArray, sql } from 'drizzle-orm';
import type { Tx } from '../platform/context.ts';

/** The machine's owner decides what exists there; the server only keeps a copy. */
export async function syncInventory(tx: Tx, runnerId: string, reported: Inventory): Promise<void> {
  const inventory = mapStrings(reported, storable);
  const paths = inventory.repos.map(({ path }) => path);
  await tx.update(runners).set({ engines: inventory.engines }).where(eq(runners.id, runnerId));
  await tx
    .update(repos)
    .set({ removedAt: new Date() })
    .where(and(eq(repos.runnerId, runnerId), isNull(repos.removedAt), notInArray(repos.path, paths)));
  if (paths.length === 0) return;
  await tx
    .insert(repos)
    .values(inventory.repos.map((repo) => ({ ...repo, runnerId })))
    .onConflictDoUpdate({
      target: [repos.runnerId, repos.path],
      set: { name: sql`excluded.name`, engine: sql`excluded.engine`, choices: sql`excluded.choices`, removedAt: null },
    });
}
