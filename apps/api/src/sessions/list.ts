import { asks, repos, runners, screens, sessions } from '@farhand/db';
import { Id, type Page, type Session } from '@farhand/protocol';
import { and, desc, eq, type SQL, sql } from 'drizzle-orm';
import { z } from 'zod';
import { type MemberContext, transact } from '../platform/context.ts';
import { afterPosition, PageQuery, toPage } from '../platform/newest-first.ts';
import { connectivityOf } from '../runners/connectivity.ts';
import { noSuchSession, sessionsOpenTo } from '../sharing/access.ts';
import { notEnded, visibleTo } from './find.ts';
import { lastLineOnScreen } from './last-line.ts';

export const SessionQuery = PageQuery.extend({
  state: z.enum(['live', 'ended']).optional().describe('`live` includes sessions that are starting.'),
  repoId: Id.optional(),
});

/** Enough of a screen to hold its last line. */
const SCREEN_TAIL = sql<
  string | null
>`(select right(s.text, 2000) from ${screens} s where s.session_id = ${sessions.id})`;
const HAS_OPEN_ASK = sql<boolean>`${sessions.id} in (select a.session_id from ${asks} a where a.state = 'open')`;

/** Newest first. */
export async function present(ctx: MemberContext, filter: SQL | undefined, limit: number): Promise<Session[]> {
  const rows = await transact(ctx, (tx) =>
    tx
      .select({
        session: sessions,
        runner: runners,
        repoName: repos.name,
        mayDrive: sessionsOpenTo(ctx, 'drive'),
        screen: SCREEN_TAIL,
        hasOpenAsk: HAS_OPEN_ASK,
      })
      .from(sessions)
      .innerJoin(runners, eq(runners.id, sessions.runnerId))
      .innerJoin(repos, eq(repos.id, sessions.repoId))
      .where(and(visibleTo(ctx), filter))
      .orderBy(desc(sessions.createdAt), desc(sessions.id))
      .limit(limit),
  );
  return rows.map(({ session, runner, repoName, mayDrive, screen, hasOpenAsk }) => {
    const connectivity = connectivityOf(ctx, runner);
    const heard = connectivity === 'online';
    const keepsRecord = runner.engines.some(({ name, supports }) => name === session.engine && supports?.timeline);
    return {
      id: session.id,
      repoId: session.repoId,
      repoName,
      runnerId: runner.id,
      runnerName: runner.name,
      connectivity,
      engine: session.engine,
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
      lastLine: (!keepsRecord && screen && lastLineOnScreen(screen)) || session.lastLine,
      branch: session.branch,
      worktree: session.launch.worktree !== undefined,
      settingUp: session.settingUp,
      model: session.launch.model ?? null,
      mode: session.launch.mode ?? null,
      successorId: session.successorId,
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
    };
  });
}

export async function listSessions(ctx: MemberContext, query: z.infer<typeof SessionQuery>): Promise<Page<Session>> {
  const filter = and(
    afterPosition(sessions, query),
    query.state && { live: notEnded, ended: eq(sessions.state, 'ended') }[query.state],
    query.repoId ? eq(sessions.repoId, query.repoId) : undefined,
  );
  return toPage(await present(ctx, filter, query.limit + 1), query);
}

export async function presentSession(ctx: MemberContext, id: string): Promise<Session> {
  const [session] = await present(ctx, eq(sessions.id, id), 1);
  if (!session) throw noSuchSession();
  return session;
}
