import { urgentTopic } from '../../platform/org-changes.ts';
import type { LockedSession } from '../../session/context.ts';

/** Open consoles get this change without the rest that they take between two reads. */
export async function showAtOnce({ tx, ctx }: LockedSession): Promise<void> {
  tx.wake(urgentTopic(ctx.orgId));
}
