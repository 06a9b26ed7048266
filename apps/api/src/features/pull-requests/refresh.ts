import { repos, sessions, type Transaction, workspaces } from '@farhand/db';
import { Failure, type PullRequestSummary } from '@farhand/protocol';
import { and, eq, exists, sql } from 'drizzle-orm';
import { attempt } from '../../platform/attempt.ts';
import { wakeJob } from '../../platform/context.ts';
import type { JobKind } from '../../platform/jobs.ts';
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { IN_WORKSPACE, type WorkspaceKey } from '../../session/workspace.ts';
import { GIT_DEADLINE_MS } from '../review/reach.ts';
import { isWorkspace, keepPullRequest } from './store.ts';

/** Its target is a runner. */
export const REFRESH_JOB: JobKind = { name: 'pull-requests', slots: 4 };
/** For one machine in one sweep. Each takes four requests of its owner's allowance at the forge. */
const MAX_REFRESHED = 5;

const ASKED_AT = sql`(${workspaces.pullRequest} ->> 'askedAt')::timestamptz`;
const CHANGED_AT = sql`(${workspaces.pullRequest} ->> 'changedAt')::timestamptz`;

/** Open, and in a list. It is asked for again after a tenth of the time that it has stayed the same, or an hour. */
const isDue = (tx: Transaction): ReturnType<typeof and> =>
  and(
    sql`${workspaces.pullRequest} ->> 'state' = 'open'`,
    sql`${ASKED_AT} + least((${ASKED_AT} - ${CHANGED_AT}) / 10, interval '1 hour') <= ${new Date().toISOString()}::timestamptz`,
    exists(
      tx
        .select({ id: sessions.id })
        .from(sessions)
        .where(and(IN_WORKSPACE, eq(sessions.archived, false))),
    ),
  );

/** For the sweep. */
export async function wakeDuePullRequests(ctx: OrgContext): Promise<void> {
  const machines = await transact(ctx, (tx) =>
    tx
      .selectDistinct({ runnerId: repos.runnerId })
      .from(workspaces)
      .innerJoin(repos, eq(repos.id, workspaces.repoId))
      .where(isDue(tx)),
  );
  for (const { runnerId } of machines) if (ctx.links.online(runnerId)) wakeJob(ctx, REFRESH_JOB, runnerId);
}

type Due = WorkspaceKey & { repoPath: string; kept: PullRequestSummary | null };

async function refresh(ctx: OrgContext, runnerId: string, { repoPath, kept, ...key }: Due): Promise<void> {
  if (!kept) return;
  const at = new Date();
  // First, so that a forge which keeps failing is asked less and less often too.
  const asked = sql`${workspaces.pullRequest} || jsonb_build_object('askedAt', ${at.toISOString()}::text)`;
  await transact(ctx, (tx) => tx.update(workspaces).set({ pullRequest: asked }).where(isWorkspace(key)));
  const params = { repoPath, branch: kept.branch, base: kept.base };
  const answer = await attempt(ctx.links.ask(runnerId, 'pullRequest.refresh', params, GIT_DEADLINE_MS));
  if (answer instanceof Failure) ctx.log.debug({ code: answer.code, runnerId }, 'a pull request was not read');
  else if (answer.facts) await keepPullRequest(ctx, key, answer.facts, at, kept.branch);
}

export async function refreshPullRequests(ctx: OrgContext, runnerId: string): Promise<void> {
  const due = await transact(ctx, (tx) =>
    tx
      .select({
        repoId: workspaces.repoId,
        worktree: workspaces.worktree,
        kept: workspaces.pullRequest,
        repoPath: repos.path,
      })
      .from(workspaces)
      .innerJoin(repos, eq(repos.id, workspaces.repoId))
      .where(and(eq(repos.runnerId, runnerId), isDue(tx)))
      .orderBy(ASKED_AT)
      .limit(MAX_REFRESHED),
  );
  for (const workspace of due) if (!ctx.stopping.aborted) await refresh(ctx, runnerId, workspace);
}
