import { isDeepStrictEqual } from 'node:util';
import type { ChangeTotals, Params, ServerMethods } from '@farhand/protocol';
import type { LockedSession, OrgContext } from '../../session/context.ts';
import { withRunnersSession } from '../../session/with-session.ts';
import { updateWorkspace, workspaceOf } from '../../session/workspace.ts';

/** Keeps the totals of a session's diff for the overview, which must not wait for a machine. */
export async function saveTotals(session: LockedSession, changes: ChangeTotals): Promise<void> {
  const workspace = workspaceOf(session.row);
  if (workspace.worktree) await updateWorkspace(session.tx, workspace, { changes });
  else if (!isDeepStrictEqual(session.row.changes, changes)) await session.update({ changes });
}

export function recordTotals(
  ctx: OrgContext,
  runnerId: string,
  { sessionId, totals }: Params<ServerMethods, 'changes.counted'>,
): Promise<void> {
  return withRunnersSession(ctx, runnerId, sessionId, (session) => saveTotals(session, totals));
}
