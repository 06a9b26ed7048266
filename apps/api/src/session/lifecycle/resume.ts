import { type SessionRow, sessions, shares } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { isAgent, type VisibleRepo } from '../../fleet/repos/find.ts';
import { engineInfo } from '../../fleet/runners/engines.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import { noteUse } from '../activity.ts';
import { conversationOf, unheardBrief, wasPrompted } from '../brief.ts';
import type { MemberContext } from '../context.ts';
import { getSessionToDrive, noSuchSession } from '../find.ts';
import { insertSession, lockRepo, type NewSession } from './launch.ts';
import { repoToReopen, settingsKeptFrom } from './predecessor.ts';
import { launchRequested } from './start.ts';

/** The newest of the sessions that went on from this one. It locks none, since a launch that fails locks them in reverse. */
export async function latestOf(tx: Tx, id: string): Promise<SessionRow | undefined> {
  const [session] = await tx.select().from(sessions).where(eq(sessions.id, id));
  return (session?.successorId && (await latestOf(tx, session.successorId))) || session;
}

/** Unlike an automatic open, it fails if a model or a mode that was chosen, and was still in use, is no longer allowed. */
async function sameAs(tx: Tx, repo: VisibleRepo, session: SessionRow): Promise<Omit<NewSession, 'isPrimary'>> {
  const { engine, title, conversationId, launch, readings } = session;
  const kept = settingsKeptFrom(session, repo);
  const model = kept.launch.model ?? launch.model;
  const mode = (readings.mode ?? launch.mode) === launch.mode ? launch.mode : kept.launch.mode;
  const wasUsed =
    isAgent(repo, engine) &&
    (await wasPrompted(tx, session)) &&
    (conversationId !== null || session.continuity !== null);
  const conversation = wasUsed || (await unheardBrief(tx, session)) ? await conversationOf(tx, session) : {};
  return { ...kept, engine, title, launch: { ...kept.launch, model, mode, ...conversation } };
}

export async function copyShares(tx: Tx, fromId: string, sessionId: string): Promise<void> {
  const given = await tx.select().from(shares).where(eq(shares.sessionId, fromId));
  if (given.length > 0) await tx.insert(shares).values(given.map((share) => ({ ...share, sessionId })));
}

/** Goes on from an ended session in a new one, and returns its id. Asked again, it gives the same one. */
export async function resumeSession(ctx: MemberContext, id: string): Promise<string> {
  const repo = await repoToReopen(ctx, await getSessionToDrive(ctx, id));
  const session = await transact(ctx, async (tx) => {
    const locked = await lockRepo(tx, repo);
    const before = await latestOf(tx, id);
    if (!before) throw noSuchSession();
    if (before.state !== 'ended') return before;
    const isPrimary = before.isPrimary && !locked.live.some((other) => other.isPrimary);
    const wanted = { ...(await sameAs(tx, repo, before)), isPrimary };
    const next = await insertSession(ctx, locked, wanted, (inserted) => noteUse(inserted, ctx.userId));
    await copyShares(tx, before.id, next.id);
    return next;
  });
  return session.state === 'starting' ? launchRequested(ctx, session, repo) : session.id;
}

/** A new session with a copy of this one's conversation, in the same folder. It is shared with nobody. */
export async function forkSession(ctx: MemberContext, id: string): Promise<string> {
  const before = await getSessionToDrive(ctx, id);
  const repo = await repoToReopen(ctx, before);
  if (!engineInfo(repo.runner, before.engine).supports.fork)
    throw new Failure('unsupported_engine', `A session of ${before.engine} cannot be forked. Start a new one.`);
  const hasBegun = async (tx: Tx): Promise<boolean> =>
    (await wasPrompted(tx, before)) && !(await unheardBrief(tx, before));
  if (!before.conversationId || !(await transact(ctx, hasBegun)))
    throw new Failure('conflict', 'That session has no conversation to fork. Start a new one.');
  const session = await transact(ctx, async (tx) => {
    const locked = await lockRepo(tx, repo);
    const same = await sameAs(tx, repo, before);
    const name = `${before.name ?? before.title ?? before.engine} (fork)`;
    const launch = { ...same.launch, brief: undefined, fork: true };
    const wanted = { ...same, name, launch, pinned: false, isPrimary: false, replaces: false };
    return insertSession(ctx, locked, wanted, (inserted) => noteUse(inserted, ctx.userId));
  });
  return launchRequested(ctx, session, repo);
}
