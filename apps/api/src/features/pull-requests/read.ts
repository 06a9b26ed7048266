import { maskAll, type PullRequestOrNone } from '@farhand/protocol';
import type { MemberContext } from '../../session/context.ts';
import { getSession } from '../../session/find.ts';
import { workspaceOf } from '../../session/workspace.ts';
import { GIT_DEADLINE_MS, reachFolder } from '../review/reach.ts';
import { keepPullRequest } from './store.ts';

/** Asks the forge, through the session's machine. */
export async function readPullRequest(ctx: MemberContext, sessionId: string): Promise<PullRequestOrNone> {
  const session = await getSession(ctx, sessionId);
  const at = new Date();
  const answer = await ctx.links.ask(
    session.runnerId,
    'pullRequest.read',
    await reachFolder(ctx, session),
    GIT_DEADLINE_MS,
  );
  // If the forge could not be asked, what it last said stays, with its age.
  if (answer.target) await keepPullRequest(ctx, workspaceOf(session), answer, at);
  return session.ownerId === ctx.userId ? answer : maskAll(answer);
}
