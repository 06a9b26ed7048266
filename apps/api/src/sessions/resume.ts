import { type SessionRow, sessions, shares } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { noteUse } from '../notifications/quiet.ts';
import { type MemberContext, type Tx, transact } from '../platform/context.ts';
import { isAgent, type PlacedRepo, requireDrivable, visibleRepos } from '../repos/find.ts';
import { requireOnline } from '../runners/connectivity.ts';
import { engineInfo } from '../runners/engines.ts';
import { noSuchSession } from '../sharing/access.ts';
import { briefFrom, wasPrompted } from './brief.ts';
import { getSessionToDrive } from './find.ts';
import { insertSession, lockRepo, type Wanted } from './launch.ts';
import { keptFrom } from './predecessor.ts';
import { launchAsked } from './start.ts';

/** It opens a session, so a share of the session alone is not enough. */
async function repoToReopen(ctx: MemberContext, { repoId }: SessionRow): Promise<PlacedRepo> {
  const repo = (await visibleRepos(ctx)).find(({ id }) => id === repoId);
  if (!repo) throw new Failure('conflict', 'Its repo was taken off the machine. Run `farhand repo add PATH` there.');
  await requireOnline(ctx, requireDrivable(ctx, repo).runnerId);
  return repo;
}

/** The newest of the sessions that went on from this one. It locks none, since a launch that fails locks them in reverse. */
async function latestOf(tx: Tx, id: string): Promise<SessionRow | undefined> {
  const [session] = await tx.select().from(sessions).where(eq(sessions.id, id));
  return (session?.successorId && (await latestOf(tx, session.successorId))) || session;
}

/** Unlike an automatic open, it asks for the same model and mode, and fails if they are no longer allowed. */
async function sameAs(tx: Tx, repo: PlacedRepo, session: SessionRow): Promise<Omit<Wanted, 'isPrimary'>> {
  const {
    engine,
    title,
    conversationId,
    launch: { model, mode },
  } = session;
  const kept = keptFrom(session, repo);
  const wasUsed =
    isAgent(repo, engine) &&
    (await wasPrompted(tx, session)) &&
    (conversationId !== null || session.continuity !== null);
  const conversation = wasUsed && {
    conversationId: conversationId ?? undefined,
    brief: await briefFrom(tx, session.id),
  };
  return { ...kept, engine, title, launch: { ...kept.launch, model, mode, ...conversation } };
}

/** Goes on from an ended session in a new one, and returns its id. Asked again, it gives the same one. */
export async function resumeSession(ctx: MemberContext, id: string): Promise<string> {
  const repo = await repoToReopen(ctx, await getSessionToDrive(ctx, id));
  const session = await transact(ctx, async (tx) => {
    const live = await lockRepo(tx, repo.id);
    const before = await latestOf(tx, id);
    if (!before) throw noSuchSession();
    if (before.state !== 'ended') return before;
    const isPrimary = before.isPrimary && !live.some((other) => other.isPrimary);
    const next = await insertSession(tx, ctx, repo, { ...(await sameAs(tx, repo, before)), isPrimary });
    const given = await tx.select().from(shares).where(eq(shares.sessionId, before.id));
    if (given.length > 0) await tx.insert(shares).values(given.map((share) => ({ ...share, sessionId: next.id })));
    await noteUse(tx, next.id, ctx.userId);
    return next;
  });
  return session.state === 'starting' ? launchAsked(ctx, session, repo) : session.id;
}

/** A new session with a copy of this one's conversation, in the same folder. It is shared with nobody. */
export async function forkSession(ctx: MemberContext, id: string): Promise<string> {
  const before = await getSessionToDrive(ctx, id);
  const repo = await repoToReopen(ctx, before);
  if (!engineInfo(repo.runner, before.engine).supports.fork)
    throw new Failure('unsupported_engine', `A ${before.engine} session cannot be forked. Start a new one.`);
  if (!before.conversationId || !(await transact(ctx, (tx) => wasPrompted(tx, before))))
    throw new Failure('conflict', 'That session has no conversation to fork. Start a new one.');
  const session = await transact(ctx, async (tx) => {
    await lockRepo(tx, repo.id);
    const same = await sameAs(tx, repo, before);
    const name = `${before.name ?? before.title ?? before.engine} (fork)`;
    const launch = { ...same.launch, brief: undefined, fork: true };
    const fork = await insertSession(tx, ctx, repo, { ...same, name, launch, pinned: false, isPrimary: false });
    await noteUse(tx, fork.id, ctx.userId);
    return fork;
  });
  return launchAsked(ctx, session, repo);
}
