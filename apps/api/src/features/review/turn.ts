import { type SessionRow, sessions, type TurnRow, turns } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import { requireOnline } from '../../fleet/runners/connectivity.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { visibleTo } from '../../session/find.ts';
import { workspaceOf } from '../../session/workspace.ts';

/** A workspace's checkpoints are of all its sessions, so the turn may be of any that the member may see. */
export async function requireEndedTurn(
  ctx: MemberContext,
  session: SessionRow,
  turnId: string | undefined,
): Promise<TurnRow | undefined> {
  if (!turnId) return undefined;
  const found = await transact(ctx, (tx) =>
    tx
      .select({ turn: turns, repoId: sessions.repoId, launch: sessions.launch })
      .from(sessions)
      .innerJoin(turns, and(eq(turns.sessionId, sessions.id), eq(turns.id, turnId)))
      .where(and(eq(sessions.repoId, session.repoId), visibleTo(ctx))),
  );
  const { turn } = found.find((each) => workspaceOf(each).worktree === workspaceOf(session).worktree) ?? {};
  if (!turn) throw new Failure('not_found', 'This workspace has no turn with that id.');
  if (turn.outcome || turn.changes) return turn;
  await requireOnline(ctx, session.runnerId);
  throw new Failure('conflict', 'That turn is still running. Wait for its end, or interrupt it.');
}
