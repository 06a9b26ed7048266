import { Failure, type OpenPullRequest, type PullRequest } from '@farhand/protocol';
import { auditUnconfirmed } from '../../fleet/repos/audit-write.ts';
import { asSeenBy } from '../../identity/as-seen-by.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { workspaceOf } from '../../session/workspace.ts';
import { pushChanges } from '../review/push.ts';
import { askInFolder } from '../review/reach.ts';
import { recordWrite } from '../review/record-write.ts';
import { keepPullRequest } from './store.ts';

/** The push is a write of its own, so that it is audited even if the forge then refuses. */
export async function openPullRequest(
  ctx: MemberContext,
  sessionId: string,
  body: OpenPullRequest,
  pushed?: string,
): Promise<PullRequest> {
  const session = await getSessionToDrive(ctx, sessionId);
  const write = { action: 'pull_request.opened', targetId: sessionId, detail: { requestId: body.id } } as const;
  const outcome = await askInFolder(ctx, session, 'pullRequest.open', { ...body, pushed }, write);
  if ('pushFirst' in outcome) {
    if (pushed !== undefined) throw new Failure('conflict', 'The branch is still not pushed. Push it, and try again.');
    await pushChanges(ctx, sessionId, { shown: outcome.pushFirst });
    return openPullRequest(ctx, sessionId, body, outcome.pushFirst.branch);
  }
  if ('unconfirmed' in outcome) {
    await auditUnconfirmed(ctx, write);
    const advice = 'The pull request may have been opened. Try again; it is not opened twice.';
    throw new Failure('unavailable', `${advice} ${outcome.unconfirmed}`);
  }
  const { pullRequest, openedByThisRequest } = outcome;
  const { url, number, branch } = pullRequest;
  if (openedByThisRequest) await recordWrite(ctx, write, { url, number, branch });
  await keepPullRequest(ctx, workspaceOf(session), pullRequest, new Date());
  return asSeenBy(ctx, session, pullRequest);
}
