import { sessions, turns, type UndoMark } from '@farhand/db';
import type { RestoreDone } from '@farhand/protocol';
import { and, eq, inArray, lte, sql } from 'drizzle-orm';
import type { LockedSession } from '../../session/context.ts';
import { SESSION_WORKTREE, workspaceOf } from '../../session/workspace.ts';
import { effectOn } from './undo-marks.ts';

/** Records which turns a restore has undone or brought back. They may be of any session in the workspace. */
export async function markTurns({ tx, row }: LockedSession, { undo, target, at }: RestoreDone): Promise<void> {
  if (target.scope) return;
  const { repoId, worktree } = workspaceOf(row);
  const inWorkspace = and(eq(sessions.repoId, repoId), eq(SESSION_WORKTREE, worktree));
  const ofWorkspace = inArray(turns.sessionId, tx.select({ id: sessions.id }).from(sessions).where(inWorkspace));
  const all = await tx
    .select({ id: turns.id, startedAt: turns.startedAt, changes: turns.changes })
    .from(turns)
    // More turns may have run before the server heard of it.
    .where(and(ofWorkspace, lte(turns.startedAt, new Date(at))))
    .orderBy(turns.startedAt);

  async function mark(ids: string[], undone: boolean): Promise<void> {
    if (ids.length === 0) return;
    const added: UndoMark[] = [{ undo, undone, lastTurnAt: all.at(-1)?.startedAt.getTime() ?? 0 }];
    const undos = sql`coalesce(${turns.changes} -> 'undos', '[]') || ${JSON.stringify(added)}::jsonb`;
    await tx
      .update(turns)
      .set({ changes: sql`jsonb_set(${turns.changes}, '{undos}', ${undos})` })
      .where(and(ofWorkspace, inArray(turns.id, ids)));
  }
  const { undone, back } = effectOn(all, target);
  await mark(undone, true);
  await mark(back, false);
}
