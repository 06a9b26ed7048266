import type { PushChanges, Pushed } from '@farhand/protocol';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { withSession } from '../../session/with-session.ts';
import { auditIfUnconfirmed, GIT_DEADLINE_MS, reachFolder, recordWrite } from './reach.ts';

export async function pushChanges(ctx: MemberContext, sessionId: string, body: PushChanges): Promise<Pushed> {
  const session = await getSessionToDrive(ctx, sessionId);
  const { pushId, ...pushed } = await ctx.links
    .ask(session.runnerId, 'review.push', { ...(await reachFolder(ctx, session)), ...body }, GIT_DEADLINE_MS)
    .catch(auditIfUnconfirmed(ctx, 'changes.pushed', sessionId));
  const { remote, branch, commit } = pushed;
  // A repeat changes nothing and has no `pushId`, so the entry of the first push stands for it.
  const detail = { remote, branch, commit, ...(body.lease && { replaced: body.lease }), ...(pushId && { pushId }) };
  await recordWrite(ctx, sessionId, { action: 'changes.pushed', detail });
  await withSession(ctx, sessionId, (locked) => locked.announce('branchPushed'));
  return pushed;
}
