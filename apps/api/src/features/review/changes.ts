import { auditLog, type SessionRow } from '@farhand/db';
import {
  type AuditAction,
  type CommitChanges,
  type Committed,
  type Diff,
  type DiffQuery,
  Failure,
  maskAll,
  type PushChanges,
  type Pushed,
  type SessionFolder,
} from '@farhand/protocol';
import { and, eq, sql } from 'drizzle-orm';
import { repoPathOf } from '../../fleet/repos/find.ts';
import { requireOnline } from '../../fleet/runners/connectivity.ts';
import { audit, auditAlone } from '../../identity/audit.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSession, getSessionToDrive } from '../../session/find.ts';
import { withSession } from '../../session/with-session.ts';

/** Past the time after which a runner says that git is still busy. */
const GIT_DEADLINE_MS = 50_000;

async function reachFolder(ctx: MemberContext, session: SessionRow): Promise<SessionFolder> {
  await requireOnline(ctx, session.runnerId);
  // It may have been meant for a worktree, and the repo's own folder must not stand in for that.
  if (!session.cwd) throw new Failure('conflict', 'This session has not started in a folder, so it has no changes.');
  const repoPath = await transact(ctx, (tx) => repoPathOf(tx, session.repoId));
  return { sessionId: session.id, repoPath, cwd: session.cwd };
}

/** A write that the runner has not answered for may yet be done, so it is audited too. */
function auditIfUnconfirmed(ctx: MemberContext, action: AuditAction, id: string): (error: unknown) => Promise<never> {
  return async (error) => {
    if (error instanceof Failure && ['busy', 'runner_offline'].includes(error.code))
      await auditAlone(ctx, action, id, { outcome: 'unconfirmed' });
    throw error;
  };
}

/** The runner masks the patches. Only its owner gets the names of files and branches as they are. */
export async function readChanges(ctx: MemberContext, sessionId: string, query: DiffQuery = {}): Promise<Diff> {
  const session = await getSession(ctx, sessionId);
  const params = { ...(await reachFolder(ctx, session)), ...query };
  const diff = await ctx.links.ask(session.runnerId, 'review.diff', params, GIT_DEADLINE_MS);
  return session.ownerId === ctx.userId ? diff : maskAll(diff);
}

export async function commitChanges(ctx: MemberContext, sessionId: string, body: CommitChanges): Promise<Committed> {
  const session = await getSessionToDrive(ctx, sessionId);
  const committed = await ctx.links
    .ask(session.runnerId, 'review.commit', { ...(await reachFolder(ctx, session)), ...body }, GIT_DEADLINE_MS)
    .catch(auditIfUnconfirmed(ctx, 'changes.committed', sessionId));
  const { commit } = committed;
  await withSession(ctx, sessionId, async ({ tx }) => {
    const same = and(eq(auditLog.targetId, sessionId), eq(auditLog.action, 'changes.committed'));
    const repeated = await tx.$count(auditLog, and(same, sql`${auditLog.detail}->>'commit' = ${commit}`));
    if (!repeated) await audit(tx, ctx, 'changes.committed', sessionId, { commit });
  });
  return committed;
}

export async function pushChanges(ctx: MemberContext, sessionId: string, body: PushChanges): Promise<Pushed> {
  const session = await getSessionToDrive(ctx, sessionId);
  const pushed = await ctx.links
    .ask(session.runnerId, 'review.push', { ...(await reachFolder(ctx, session)), ...body }, GIT_DEADLINE_MS)
    .catch(auditIfUnconfirmed(ctx, 'changes.pushed', sessionId));
  await auditAlone(ctx, 'changes.pushed', sessionId, pushed);
  return pushed;
}
