import type { PushChanges, Pushed } from '@farhand/protocol';
import { auditAlone } from '../../identity/audit.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { auditIfUnconfirmed, GIT_DEADLINE_MS, reachFolder } from './reach.ts';

export async function pushChanges(ctx: MemberContext, sessionId: string, body: PushChanges): Promise<Pushed> {
  const session = await getSessionToDrive(ctx, sessionId);
  const pushed = await ctx.links
    .ask(session.runnerId, 'review.push', { ...(await reachFolder(ctx, session)), ...body }, GIT_DEADLINE_MS)
    .catch(auditIfUnconfirmed(ctx, 'changes.pushed', sessionId));
  await auditAlone(ctx, 'changes.pushed', sessionId, pushed);
  return pushed;
}
