import {
  asks,
  type RunnerRow,
  repos,
  runners,
  type SessionRow,
  sessions,
  type Transaction,
  type WorkspaceRow,
  workspaces,
} from '@farhand/db';
import { type Choices, choicesFor, maskAll, type Page, type Session, type SessionQuery } from '@farhand/protocol';
import { and, desc, eq, type SQL, sql } from 'drizzle-orm';
import { connectivityOf } from '../../fleet/runners/connectivity.ts';
import { engineInfo } from '../../fleet/runners/engines.ts';
import { sessionsOpenTo } from '../../identity/access.ts';
import { afterPosition, pageOf } from '../../platform/newest-first.ts';
import { type OrderedQuery, readPaced, readPage } from '../../platform/pages.ts';
import { transact } from '../../platform/transaction.ts';
import { isUnread } from '../../session/activity.ts';
import type { MemberContext } from '../../session/context.ts';
import { noSuchSession, visibleTo } from '../../session/find.ts';
import { scheduledAt } from '../../session/messages/scheduled.ts';
import { notEnded } from '../../session/process.ts';
import { IN_WORKSPACE, WORKSPACE_ID, workspaceOf } from '../../session/workspace.ts';
import { lastLinesOf } from './screen-lines.ts';

const HAS_OPEN_ASK = sql<boolean>`${sessions.id} in (select a.session_id from ${asks} a where a.state = 'open')`;

type Listed = {
  session: SessionRow;
  runner: RunnerRow;
  workspace: WorkspaceRow | null;
  repoName: string;
  choices: Choices;
  mayDrive: boolean;
  hasOpenAsk: boolean;
  continuesAt: Date | null;
};

function newestFirst(tx: Transaction, ctx: MemberContext, filter: SQL | undefined): OrderedQuery<Listed> {
  return tx
    .select({
      session: sessions,
      runner: runners,
      workspace: workspaces,
      repoName: repos.name,
      choices: repos.choices,
      mayDrive: sessionsOpenTo(ctx, 'drive'),
      hasOpenAsk: HAS_OPEN_ASK,
      continuesAt: scheduledAt,
    })
    .from(sessions)
    .innerJoin(runners, eq(runners.id, sessions.runnerId))
    .innerJoin(repos, eq(repos.id, sessions.repoId))
    .leftJoin(workspaces, IN_WORKSPACE)
    .where(and(visibleTo(ctx), filter))
    .orderBy(desc(sessions.createdAt), desc(sessions.id));
}

/** Texts are masked here too, since an earlier version stored them whole. */
async function toSessions(ctx: MemberContext, rows: Listed[]): Promise<Session[]> {
  const withoutRecord = rows
    .filter(({ session, runner }) => !engineInfo(runner, session.engine).supports.timeline)
    .map(({ session }) => session.id);
  const screenLines = await lastLinesOf(ctx, withoutRecord);
  return rows.map(({ session, runner, workspace, repoName, choices, mayDrive, hasOpenAsk, continuesAt }) => {
    const connectivity = connectivityOf(ctx, runner);
    const heard = connectivity === 'online';
    const { label: engineLabel, agent, supports } = engineInfo(runner, session.engine);
    const { readings } = session;
    const { worktree } = workspaceOf(session);
    return maskAll<Session>({
      id: session.id,
      repoId: session.repoId,
      repoName,
      runnerId: runner.id,
      runnerName: runner.name,
      connectivity,
      engine: session.engine,
      engineLabel,
      agent,
      supports,
      state: session.state,
      activity: heard ? session.activity : 'unknown',
      hold: heard ? session.hold : null,
      ownerId: session.ownerId,
      startedBy: session.startedBy,
      access: mayDrive ? 'drive' : 'view',
      primary: session.isPrimary && session.state !== 'ended',
      watching: session.watching,
      title: session.name ?? session.title,
      name: session.name,
      pinned: session.pinned,
      archived: session.archived,
      needsYou: mayDrive && (hasOpenAsk || (heard && (session.hold === 'dialog' || session.activity === 'waiting'))),
      lastLine: screenLines.get(session.id) || session.lastLine,
      branch: session.branch,
      worktree: session.launch.worktree !== undefined,
      beside: session.launch.beside,
      workspaceId: `${session.repoId}/${worktree}`,
      base: session.launch.worktree?.base ?? null,
      changes: (worktree ? workspace?.changes : session.changes) ?? null,
      pullRequest: workspace?.pullRequest?.branch === session.branch ? workspace.pullRequest : null,
      settingUp: session.settingUp,
      model: readings.model ?? session.launch.model ?? null,
      mode: readings.mode ?? session.launch.mode ?? null,
      choices: choicesFor(choices, session.engine),
      context: readings.context ?? null,
      quota: readings.quota ?? [],
      lastTurn: session.lastTurn,
      unread: isUnread(session, ctx.userId),
      continuesAt: continuesAt?.toISOString() ?? null,
      program: heard ? session.program : null,
      successorId: session.successorId,
      handedOver: session.handedOver,
      endReason: session.endReason,
      endDetail: session.endDetail,
      pid: session.pid,
      cwd: session.cwd,
      conversationId: session.conversationId,
      continuity: session.continuity,
      usage: session.usage,
      createdAt: session.createdAt.toISOString(),
      lastActiveAt: session.lastActiveAt.toISOString(),
      endedAt: session.endedAt?.toISOString() ?? null,
    });
  });
}

/** Newest first. */
export async function presentSessions(ctx: MemberContext, filter: SQL | undefined, limit: number): Promise<Session[]> {
  return toSessions(ctx, await transact(ctx, async (tx) => newestFirst(tx, ctx, filter).limit(limit)));
}

export async function listSessions(ctx: MemberContext, query: SessionQuery): Promise<Page<Session>> {
  const filter = and(
    afterPosition(sessions, query),
    query.state && { live: notEnded, ended: eq(sessions.state, 'ended') }[query.state],
    query.repoId ? eq(sessions.repoId, query.repoId) : undefined,
    query.workspaceId === undefined ? undefined : eq(WORKSPACE_ID, query.workspaceId),
  );
  const { rows, more } = await readPaced(ctx, (tx) => readPage(tx, newestFirst(tx, ctx, filter), query.limit));
  return pageOf(await toSessions(ctx, rows), more);
}

export async function presentSession(ctx: MemberContext, id: string): Promise<Session> {
  const [session] = await presentSessions(ctx, eq(sessions.id, id), 1);
  if (!session) throw noSuchSession();
  return session;
}
