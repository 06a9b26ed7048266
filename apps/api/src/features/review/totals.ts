import type { Params, ServerMethods } from '@farhand/protocol';
import type { OrgContext } from '../../session/context.ts';
import { withRunnersSession } from '../../session/with-session.ts';
import { updateWorkspace, workspaceOf } from '../../session/workspace.ts';

/** Keeps the totals of a session's diff for the overview, which must not wait for a machine. */
export function recordTotals(
  ctx: OrgContext,
  runnerId: string,
  { sessionId, totals }: Params<ServerMethods, 'changes.counted'>,
): Promise<void> {
  return withRunnersSession(ctx, runnerId, sessionId, (session) => {
    const workspace = workspaceOf(session.row);
    if (workspace.worktree) return updateWorkspace(session.tx, workspace, { changes: totals });
    return session.update({ changes: totals });
  });
}
