import { type SessionRow, screens, sessions } from '@farhand/db';
import { Failure, type Notice, shortId } from '@farhand/protocol';
import { and, desc, eq, sql } from 'drizzle-orm';
import type { VisibleRepo } from '../../fleet/repos/find.ts';
import { diagnoseRunner } from '../../fleet/runners/connectivity.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../context.ts';
import { describeEnd } from '../describe.ts';
import { visibleTo } from '../find.ts';
import { notEnded, requireProcess } from '../process.ts';
import { confirmAlive } from './confirm-alive.ts';
import { ensureActiveSession, type Refused } from './ensure-active.ts';
import { openingNotices } from './notices.ts';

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

/** Connectivity is checked first, so that a tool retried while offline writes no row and blames no session. */
export async function ensureSessionForChat(
  ctx: MemberContext,
  repo: VisibleRepo,
  choice?: ChosenSession,
  engine?: string,
): Promise<ChatSession | Refused> {
  const diagnosis = await diagnoseRunner(ctx, repo.runnerId);
  if (diagnosis) {
    const keeps = choice && (choice.named || choice.session.state !== 'ended');
    return { ok: false, failure: diagnosis, session: keeps ? choice.session : await lastShownSession(ctx, repo) };
  }

  if (choice) {
    requireProcess(choice.session);
    const session = await confirmAlive(ctx, choice.session, repo.path);
    if (session instanceof Failure) return { ok: false, failure: session, session: choice.session };
    if (session.state !== 'ended') return { ok: true, session, opened: false, notices: [] };
    if (choice.named) {
      const message = `Session ${shortId(session.id)} ${describeEnd(session)}. Name only the repo, and one is opened.`;
      return { ok: false, failure: new Failure('session_ended', message), session };
    }
  }

  const ensured = await ensureActiveSession(ctx, repo, engine);
  if (!ensured.ok) return ensured;
  const { session, opened } = ensured;
  return { ok: true, session, opened, notices: opened ? await openingNotices(ctx, repo, ensured) : [] };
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
