import type { AuditEntry } from '@farhand/protocol';
import { auditOnce, type Write } from '../../fleet/repos/audit-write.ts';
import { attempt } from '../../platform/attempt.ts';
import type { Actor } from '../../platform/member.ts';
import { transact } from '../../platform/transaction.ts';
import type { LockedSession, OrgContext } from '../../session/context.ts';
import { withSessionIn } from '../../session/with-session.ts';

/**
 * Records a write in a session's folder once, however often its request is repeated. `result` is what the runner
 * confirmed, and `inSession` adds it to the timeline.
 */
export function recordWrite(
  ctx: OrgContext & Actor,
  write: Write,
  result: AuditEntry['detail'],
  inSession?: (session: LockedSession) => Promise<void>,
): Promise<void> {
  return transact(ctx, async (tx) => {
    const isNew = await auditOnce(tx, ctx, { ...write, detail: { ...write.detail, ...result } });
    // A session that was deleted meanwhile has no timeline. Its write is audited all the same.
    if (isNew && inSession) await attempt(withSessionIn(ctx, tx, write.targetId, inSession));
  });
}
