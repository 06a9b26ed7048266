import type { PullRequestOrNone } from '@farhand/protocol';
import { asSeenBy } from '../../identity/as-seen-by.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSession } from '../../session/find.ts';
import { workspaceOf } from '../../session/workspace.ts';
import { askInFolder } from '../review/reach.ts';
import { keepPullRequest } from './store.ts';

/** Asks the forge, through the session's machine. */
export async function readPullRequest(ctx: MemberContext, sessionId: string): Promise<PullRequestOrNone> {
  const session = await getSession(ctx, sessionId);
  const at = new Date();
  const answer = await askInFolder(ctx, session, 'pullRequest.read', {});
  // If the forge could not be asked, what it last said stays, with its age.
  if (answer.target) await keepPullRequest(ctx, workspaceOf(session), answer, at);
  return asSeenBy(ctx, session, answer);
}
