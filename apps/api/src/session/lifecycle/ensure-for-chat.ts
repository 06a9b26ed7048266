import { type SessionRow, screens, sessions } from '@farhand/db';
import { describeSuccession, Failure, type Notice, type StartSession, shortId } from '@farhand/protocol';
import { and, desc, eq, sql } from 'drizzle-orm';
import type { VisibleRepo } from '../../fleet/repos/find.ts';
import { diagnoseRunner } from '../../fleet/runners/connectivity.ts';
import { attempt } from '../../platform/attempt.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../context.ts';
import { describeEnd } from '../describe.ts';
import { getSession, visibleTo } from '../find.ts';
import { notEnded, requireProcess } from '../process.ts';
import { confirmAlive } from './confirm-alive.ts';
import { type Active, ensureActiveSession, type Refused } from './ensure-active.ts';
import { openingNotices } from './notices.ts';
import { ifInterrupted, planSuccession } from './predecessor.ts';
import { latestOf, resumeSession } from './resume.ts';
import { type StartOptions, startSession } from './start.ts';

export interface ChatSession {
  ok: true;
  session: SessionRow;
  opened: boolean;
  notices: Notice[];
}

export interface ChosenSession {
  session: SessionRow;
  /** The caller named it, so no other will do. Otherwise it is only the one that a chat last used. */
  named: boolean;
}

/**
 * Connectivity is checked first, so that a tool retried while offline writes no row and blames no session.
 * If there is no live session to use, `open` gets one. Without it, that is the one that was reaped or lost, if it was not
 * the repo's primary, and else the primary. The primary never stands in for a session in a worktree.
 */
export async function ensureSessionForChat(
  ctx: MemberContext,
  repo: VisibleRepo,
  choice?: ChosenSession,
  open?: () => Promise<Active | Refused>,
): Promise<ChatSession | Refused> {
  const diagnosis = await diagnoseRunner(ctx, repo.runnerId);
  if (diagnosis) {
    const keeps = choice && (choice.named || choice.session.state !== 'ended');
    return { ok: false, failure: diagnosis, session: keeps ? choice.session : await lastShownSession(ctx, repo) };
  }

  let gone: SessionRow | undefined;
  if (choice) {
    requireProcess(choice.session);
    const session = await confirmAlive(ctx, choice.session, repo.path);
    if (session instanceof Failure) return { ok: false, failure: session, session: choice.session };
    if (session.state !== 'ended') return { ok: true, session, opened: false, notices: [] };
    if (resumesInPlace(session)) gone = session;
    if (choice.named || (!open && !gone && session.launch.worktree))
      return { ok: false, failure: whyEnded(session, choice.named), session };
  }

  const ensured = await (open?.() ?? (gone ? resumed(ctx, gone) : ensureActiveSession(ctx, repo)));
  if (!ensured.ok) return ensured;
  const { session, opened } = ensured;
  return { ok: true, session, opened, notices: opened ? await openingNotices(ctx, repo, ensured) : [] };
}

function whyEnded(session: SessionRow, named: boolean): Failure {
  const { id, successorId, branch, launch } = session;
  const place = launch.worktree ? `, in the worktree ${branch ?? launch.worktree.branch},` : '';
  const remedy = successorId
    ? `It was ${describeSuccession(session, successorId)}, so use that one.`
    : named
      ? 'Resume it, or use another session.'
      : 'Go on with it by `/resume`, or with another by `/use SESSION` or `/start`.';
  const subject = named ? 'Session' : "This chat's session";
  return new Failure('session_ended', `${subject} ${shortId(id)}${place} ${describeEnd(session)}. ${remedy}`);
}

/** Its work may be in a worktree, so the repo's primary cannot stand in for it. */
export function resumesInPlace(session: SessionRow): boolean {
  return !session.isPrimary && ifInterrupted(session) !== undefined;
}

/** An `open` that goes on from an ended session, in its own folder. */
export async function resumed(ctx: MemberContext, { id }: SessionRow): Promise<Active | Refused> {
  const before = await transact(ctx, (tx) => latestOf(tx, id));
  const next = await attempt(resumeSession(ctx, id));
  if (next instanceof Failure) return { ok: false, failure: next };
  return {
    ok: true,
    session: await getSession(ctx, next),
    opened: next !== before?.id,
    interrupted: ifInterrupted(before),
  };
}

/** An `open` that starts a session, whatever else is live. */
export async function started(
  ctx: MemberContext,
  repo: VisibleRepo,
  how: StartSession,
  options?: StartOptions,
): Promise<Active | Refused> {
  const { interrupted } = await transact(ctx, (tx) => planSuccession(tx, repo));
  const session = await getSession(ctx, await startSession(ctx, { ...how, repoId: repo.id }, options));
  if (session.endReason === 'launch_failed')
    return {
      ok: false,
      failure: new Failure('launch_failed', `${session.engine} did not start: ${session.endDetail}`),
    };
  return { ok: true, session, opened: true, interrupted: session.isPrimary ? interrupted : undefined };
}

/** The live primary, else whichever of the repo's sessions saved one last. */
export async function lastShownSession(ctx: MemberContext, repo: VisibleRepo): Promise<SessionRow | undefined> {
  const [found] = await transact(ctx, (tx) =>
    tx
      .select({ session: sessions })
      .from(sessions)
      .leftJoin(screens, eq(screens.sessionId, sessions.id))
      .where(and(eq(sessions.repoId, repo.id), visibleTo(ctx)))
      .orderBy(desc(sql`${sessions.isPrimary} and ${notEnded}`), sql`${screens.capturedAt} desc nulls last`)
      .limit(1),
  );
  return found?.session;
}
