import { auditLog, type SessionRow } from '@farhand/db';
import {
  type AuditAction,
  type AuditEntry,
  type EventBody,
  Failure,
  maskAll,
  type SessionFolder,
} from '@farhand/protocol';
import { and, eq, sql } from 'drizzle-orm';
import { repoPathOf } from '../../fleet/repos/find.ts';
import { requireOnline } from '../../fleet/runners/connectivity.ts';
import { audit, auditAlone } from '../../identity/audit.ts';
import { transact } from '../../platform/transaction.ts';
import type { LockedSession, MemberContext } from '../../session/context.ts';
import { withSession } from '../../session/with-session.ts';

/** Past the time after which a runner says that git is still busy. */
export const GIT_DEADLINE_MS = 50_000;

export async function reachFolder(ctx: MemberContext, session: SessionRow): Promise<SessionFolder> {
  await requireOnline(ctx, session.runnerId);
  // It may have been meant for a worktree, and the repo's own folder must not stand in for that.
  if (!session.cwd) throw new Failure('conflict', 'This session has not started in a folder, so it has no changes.');
  const repoPath = await transact(ctx, (tx) => repoPathOf(tx, session.repoId));
  return { sessionId: session.id, repoPath, cwd: session.cwd };
}

/** A write that the runner has not answered for may yet be done, so it is audited too. */
export function auditIfUnconfirmed(
  ctx: MemberContext,
  action: AuditAction,
  id: string,
): (error: unknown) => Promise<never> {
  return async (error) => {
    if (error instanceof Failure && ['busy', 'runner_offline'].includes(error.code))
      await auditAlone(ctx, action, id, { outcome: 'unconfirmed' });
    throw error;
  };
}

/** A write that the runner has confirmed. */
interface Write {
  action: AuditAction;
  /** An entry that has all of this is of the same write. */
  detail: AuditEntry['detail'];
  /** What the session's timeline says of it. */
  event?: EventBody;
  /** What else is stored with it. */
  store?(session: LockedSession): Promise<void>;
}

/** Records a write once, however often its request is repeated. */
export function recordWrite(
  ctx: MemberContext,
  sessionId: string,
  { action, detail, event, store }: Write,
): Promise<void> {
  return withSession(ctx, sessionId, async (session) => {
    const hasDetail = sql`${auditLog.detail} @> ${JSON.stringify(maskAll(detail))}::jsonb`;
    const same = and(eq(auditLog.targetId, sessionId), eq(auditLog.action, action), hasDetail);
    if (await session.tx.$count(auditLog, same)) return;
    await audit(session.tx, ctx, action, sessionId, detail);
    if (event) await session.append(event);
    await store?.(session);
  });
}
