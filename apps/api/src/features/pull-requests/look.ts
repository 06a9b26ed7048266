import { Failure } from '@farhand/protocol';
import { attempt } from '../../platform/attempt.ts';
import { wakeJob } from '../../platform/context.ts';
import type { JobKind } from '../../platform/jobs.ts';
import type { LockedSession, OrgContext } from '../../session/context.ts';
import { reloadSession } from '../../session/find.ts';
import { folderOf, workspaceOf } from '../../session/workspace.ts';
import { GIT_DEADLINE_MS } from '../review/reach.ts';
import { keepPullRequest } from './store.ts';

/** Its target is a session. */
export const LOOK_JOB: JobKind = { name: 'pull-request', slots: 4 };

/** After a push its checks start again, and in a turn the agent may have opened one. */
export function lookForPullRequestSoon({ ctx, tx, id, row }: LockedSession): void {
  // Most turns are on a base branch, which has none.
  if (!row.branch || [row.launch.worktree?.base, 'main', 'master'].includes(row.branch)) return;
  tx.afterCommit(`pull-request:${id}`, () => wakeJob(ctx, LOOK_JOB, id));
}

async function look(ctx: OrgContext, sessionId: string): Promise<void> {
  const session = await reloadSession(ctx, sessionId);
  const folder = await folderOf(ctx, session);
  if (!folder) return;
  const at = new Date();
  const { facts } = await ctx.links.ask(session.runnerId, 'pullRequest.look', folder, GIT_DEADLINE_MS);
  if (facts) await keepPullRequest(ctx, workspaceOf(session), facts, at);
}

/** Nobody waits for it. Whoever opens the session's changes asks again, and is told of a failure. */
export async function lookForPullRequest(ctx: OrgContext, sessionId: string): Promise<void> {
  const err = await attempt(look(ctx, sessionId));
  if (err instanceof Failure) ctx.log.debug({ code: err.code, sessionId }, 'a pull request was not read');
}
