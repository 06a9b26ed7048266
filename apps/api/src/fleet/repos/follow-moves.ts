import { type RepoRow, repos } from '@farhand/db';
import type { Inventory } from '@farhand/protocol';
import { eq, sql } from 'drizzle-orm';
import type { Tx } from '../../platform/transaction.ts';

type Listed = Inventory['repos'][number];

/**
 * The row that a moved repo has left behind, unless it has followed already. A row at a former path may by now be another
 * repo's. That has another name, since no two repos of a machine share one.
 */
function rowLeftBehind(rows: RepoRow[], { path, name, formerPaths = [] }: Listed): RepoRow | undefined {
  const isListedThere = rows.some((row) => row.path === path && !row.removedAt);
  return formerPaths
    .flatMap((former) => rows.filter((row) => row.path === former))
    .find((row) => (isListedThere ? !row.removedAt && row.name === name : !row.removedAt || row.name === name));
}

/** A repo that was moved keeps its row, and with that its id, its sessions and its shares. */
export async function followMoves(tx: Tx, runnerId: string, listed: Listed[]): Promise<void> {
  for (const repo of listed.filter(({ formerPaths }) => formerPaths?.length)) {
    const rows = await tx.select().from(repos).where(eq(repos.runnerId, runnerId));
    const moved = rowLeftBehind(rows, repo);
    if (!moved) continue;
    const inTheWay = rows.find(({ path }) => path === repo.path);
    // It keeps its row, for its sessions' sake, under a path that no folder has.
    if (inTheWay) {
      const aside = { path: `${repo.path} (${inTheWay.id})`, removedAt: sql`now()` };
      await tx.update(repos).set(aside).where(eq(repos.id, inTheWay.id));
    }
    await tx.update(repos).set({ path: repo.path }).where(eq(repos.id, moved.id));
  }
}
