import type { SessionRow } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import type { VisibleRepo } from '../../fleet/repos/find.ts';
import { attempt } from '../../platform/attempt.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../context.ts';
import { describeSession } from '../describe.ts';
import { liveSessionsOf } from '../find.ts';
import { withSessionIn } from '../with-session.ts';
import { confirmAlive } from './confirm-alive.ts';
import { insertSession, lockRepo } from './launch.ts';
import { planSuccession } from './predecessor.ts';

export interface Active {
  ok: true;
  session: SessionRow;
  opened: boolean;
  /** When opened: the previous primary, if it was reaped or lost. */
  interrupted?: SessionRow;
}

export interface Refused {
  ok: false;
  failure: Failure;
  /** The session whose saved screen can be shown instead. */
  session?: SessionRow;
}

/** The only automatic way to a process: the repo's primary as its runner confirms it, or a new one, of `engine` if given. */
export async function ensureActiveSession(
  ctx: MemberContext,
  repo: VisibleRepo,
  engine?: string,
): Promise<Active | Refused> {
  for (;;) {
    const claimed = await attempt(transact(ctx, (tx) => claimPrimary(tx, ctx, repo, engine)));
    if (claimed instanceof Failure) return { ok: false, failure: claimed };

    const session = await confirmAlive(ctx, claimed.session, repo.path);
    if (session instanceof Failure) {
      return { ok: false, failure: session, session: claimed.session.state === 'live' ? claimed.session : undefined };
    }
    if (session.state !== 'ended') return { ...claimed, session };
    // Going round again after a launch would start processes without end.
    if (claimed.session.state === 'starting') {
      const failure = new Failure(
        'launch_failed',
        `${session.engine} ended as soon as it started. ${session.endDetail ?? ''}`,
      );
      return { ok: false, failure, session };
    }
  }
}

/** Finds, promotes or inserts the primary. Of callers that race, only the one that inserted has `opened`. */
async function claimPrimary(tx: Tx, ctx: MemberContext, repo: VisibleRepo, engine?: string): Promise<Active> {
  if (repo.access !== 'drive') return chooseVisible(tx, ctx, repo);
  const locked = await lockRepo(tx, repo);
  const live = locked.live.filter(({ launch }) => !launch.unattended);
  const primary = live.find(({ isPrimary }) => isPrimary);
  if (primary) return { ok: true, session: primary, opened: false };

  // Whoever names an engine wants one opened, however many are at work in worktrees.
  const only = onlyInFolder(repo, engine ? live.filter(({ launch }) => !launch.worktree) : live);
  if (only) {
    await withSessionIn(ctx, tx, only.id, (session) => session.update({ isPrimary: true, promoted: true }));
    return { ok: true, session: only, opened: false };
  }

  const { interrupted, ...wanted } = await planSuccession(tx, repo, engine);
  const session = await insertSession(ctx, locked, { ...wanted, isPrimary: true });
  return { ok: true, session, opened: true, interrupted };
}

/** A session in a worktree is never chosen when only the repo is named. */
function onlyInFolder(repo: VisibleRepo, live: SessionRow[]): SessionRow | undefined {
  const [own, another] = live.filter(({ launch }) => !launch.worktree);
  if (live.length === 0 || (own && !another)) return own;
  const found = own ? 'several live sessions' : 'live sessions only in worktrees';
  throw new Failure(
    'ambiguous',
    `${repo.name} has ${found}. Say which you mean: ${live.map(describeSession).join(', ')}.`,
  );
}

/** Someone who may not drive the repo gets a session that they may see. Nothing is opened or promoted for them. */
async function chooseVisible(tx: Tx, ctx: MemberContext, repo: VisibleRepo): Promise<Active> {
  const live = (await liveSessionsOf(tx, repo.id, ctx)).filter(({ state }) => state === 'live');
  const session = live.find(({ isPrimary }) => isPrimary) ?? onlyInFolder(repo, live);
  if (session) return { ok: true, session, opened: false };
  throw new Failure(
    'forbidden',
    `${repo.name} has no live session that you may see, and opening one needs the right to drive it.`,
  );
}
