import { Failure, maskAll, type OpenPullRequest, type PullRequest } from '@farhand/protocol';
import { auditAlone } from '../../identity/audit.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { workspaceOf } from '../../session/workspace.ts';
import { pushChanges } from '../review/push.ts';
import { auditIfUnconfirmed, GIT_DEADLINE_MS, reachFolder, recordWrite } from '../review/reach.ts';
import { keepPullRequest } from './store.ts';

/** The push is a write of its own, so that it is audited even if the forge then refuses. */
export async function openPullRequest(
  ctx: MemberContext,
  sessionId: string,
  body: OpenPullRequest,
  pushed?: string,
): Promise<PullRequest> {
  const session = await getSessionToDrive(ctx, sessionId);
  const params = { ...(await reachFolder(ctx, session)), ...body, pushed };
  const outcome = await ctx.links
    .ask(session.runnerId, 'pullRequest.open', params, GIT_DEADLINE_MS)
    .catch(auditIfUnconfirmed(ctx, 'pull_request.opened', sessionId));
  if ('pushFirst' in outcome) {
    if (pushed !== undefined) throw new Failure('conflict', 'The branch is still not pushed. Push it, and try again.');
    const { branch } = await pushChanges(ctx, sessionId, { shown: outcome.pushFirst });
    return openPullRequest(ctx, sessionId, body, branch);
  }
  if ('unconfirmed' in outcome) {
    await auditAlone(ctx, 'pull_request.opened', sessionId, { outcome: 'unconfirmed' });
    const advice = 'The pull request may have been opened. Try again; it is not opened twice.';
    throw new Failure('unavailable', `${advice} ${outcome.unconfirmed}`);
  }
  const { pullRequest, openedByThisRequest } = outcome;
  const { url, number, branch } = pullRequest;
  if (openedByThisRequest)
    await recordWrite(ctx, sessionId, { action: 'pull_request.opened', detail: { url, number, branch } });
  await keepPullRequest(ctx, workspaceOf(session), pullRequest, new Date());
  return session.ownerId === ctx.userId ? pullRequest : maskAll(pullRequest);
}
