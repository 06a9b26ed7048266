import { repos, type SessionRow, sessions } from '@farhand/db';
import { Failure, MAX_LIVE_SESSIONS_PER_RUNNER, maskAll, maskSecrets, storable } from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import { requireDrivable, type VisibleRepo } from '../../fleet/repos/find.ts';
import { audit } from '../../identity/audit.ts';
import { requireQuota } from '../../identity/orgs.ts';
import { attempt } from '../../platform/attempt.ts';
import { personOf } from '../../platform/member.ts';
import type { Tx } from '../../platform/transaction.ts';
import { createTimeline } from '../../timeline/append.ts';
import type { LockedSession, MemberContext, OrgContext } from '../context.ts';
import { liveSessionsOf, reloadSession } from '../find.ts';
import { running } from '../process.ts';
import { withSession, withSessionIn } from '../with-session.ts';
import { endSession } from './end.ts';
import { appendWorktreeNotes } from './worktree-notes.ts';

/** From the row's creation. A launch that is not confirmed by then has failed. */
export const LAUNCH_DEADLINE_MS = 45_000;
const SHORTEST_WAIT_MS = 5000;

/** A repo whose lock this transaction holds, with its running sessions. */
export interface LockedRepo {
  tx: Tx;
  repo: VisibleRepo;
  live: SessionRow[];
}

/** Opens and promotions in one repo go one at a time. The unique index on the primary backs this up. */
export async function lockRepo(tx: Tx, repo: VisibleRepo): Promise<LockedRepo> {
  await tx.select({ id: repos.id }).from(repos).where(eq(repos.id, repo.id)).for('no key update');
  return { tx, repo, live: await liveSessionsOf(tx, repo.id) };
}

/** A session belongs to the owner of its machine, whoever starts it. */
export function ownership(ctx: MemberContext, { runner }: VisibleRepo): Pick<SessionRow, 'ownerId' | 'startedBy'> {
  return { ownerId: runner.ownerId, startedBy: runner.ownerId === ctx.userId ? null : personOf(ctx) };
}

export type NewSession = Pick<SessionRow, 'engine' | 'launch' | 'isPrimary'> &
  Partial<Pick<SessionRow, 'id' | 'title' | 'name' | 'pinned' | 'pendingHandOver'>> & {
    /** It becomes the successor of the session that it follows, unless this is false. */
    replaces?: boolean;
  };

/** Writes the row of a session that is about to be launched. `prepare` runs with its lock. */
export async function insertSession(
  ctx: MemberContext,
  { tx, repo }: LockedRepo,
  { replaces = true, ...wanted }: NewSession,
  prepare?: (session: LockedSession) => Promise<void>,
): Promise<SessionRow> {
  const { runner } = requireDrivable(ctx, repo);
  if (!runner.engines.some(({ name }) => name === wanted.engine)) {
    const installed = runner.engines.filter((engine) => engine.installed).map(({ name }) => name);
    throw new Failure(
      'unsupported_engine',
      `${runner.name} has no engine named "${wanted.engine}". Use one of: ${installed.join(', ')}.`,
    );
  }
  if ((await tx.$count(sessions, and(eq(sessions.runnerId, runner.id), running))) >= MAX_LIVE_SESSIONS_PER_RUNNER) {
    throw new Failure(
      'busy',
      `${runner.name} is at its limit of ${MAX_LIVE_SESSIONS_PER_RUNNER} live sessions. Stop one first.`,
    );
  }
  await requireQuota(ctx, 'liveSessions', await tx.$count(sessions, running));
  const id = await createTimeline(tx, wanted.id);
  await tx.insert(sessions).values({
    ...maskAll(wanted),
    id,
    ...ownership(ctx, repo),
    runnerId: runner.id,
    repoId: repo.id,
    hold: 'starting',
    branch: wanted.launch.worktree?.checkout?.branch ?? wanted.launch.worktree?.branch,
  });
  const { follows } = wanted.launch;
  const succession = { successorId: id, handedOver: Boolean(wanted.pendingHandOver) };
  if (follows && replaces) await attempt(withSessionIn(ctx, tx, follows, (before) => before.update(succession)));
  await audit(tx, ctx, 'session.launched', id, { repo: repo.name, machine: runner.name, engine: wanted.engine });
  return withSessionIn(ctx, tx, id, async (session) => {
    if (session.row.startedBy) {
      const text = `${ctx.name} started this ${wanted.engine} session in ${repo.name} on ${runner.name}.`;
      await session.append({ type: 'notice', data: { code: 'started_by_teammate', text, sessionId: id } });
      await session.announce('startedByTeammate', text);
    }
    await prepare?.(session);
    return session.row;
  });
}

/**
 * Asks the runner to start the process, which any number of callers may do for one row. If the runner
 * refuses, the row ends. If it does not answer, the row stays until it does or the deadline passes.
 */
export async function launchSession(
  ctx: OrgContext,
  session: SessionRow,
  repoPath: string,
): Promise<SessionRow | Failure> {
  const { id: sessionId, runnerId, engine, launch, createdAt } = session;
  const waitMs = Math.max(SHORTEST_WAIT_MS, createdAt.getTime() + LAUNCH_DEADLINE_MS - Date.now());
  const answer = await attempt(
    ctx.links.ask(runnerId, 'session.launch', { sessionId, repoPath, engine, ...launch }, waitMs),
  );
  if (answer instanceof Failure && answer.code === 'runner_offline') return answer;
  if (answer instanceof Failure) {
    await withSession(ctx, sessionId, (locked) =>
      endSession(locked, { reason: 'launch_failed', detail: answer.message }),
    );
    return answer.code === 'internal' ? new Failure('launch_failed', answer.message) : answer;
  }
  const { notes = [], branch } = answer;
  // A worktree may have left the branch that it was made for, and its first status may come after this answer.
  const madeFor = launch.worktree?.branch;
  if (madeFor && branch && branch !== madeFor)
    await withSession(ctx, sessionId, async (locked) => {
      if (locked.row.branch === madeFor) await locked.update({ branch: storable(maskSecrets(branch)) });
    });
  if (notes.length > 0) await withSession(ctx, sessionId, (locked) => appendWorktreeNotes(locked, notes));
  const launched = await reloadSession(ctx, sessionId);
  if (launched.endReason !== 'launch_failed') return launched;
  return new Failure('launch_failed', `${engine} did not start: ${launched.endDetail}`);
}
