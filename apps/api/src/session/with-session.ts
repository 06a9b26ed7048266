import { preparedRows, type SessionRow, sessions } from '@farhand/db';
import { eq, sql } from 'drizzle-orm';
import { type Tx, transact } from '../platform/transaction.ts';
import { appendEvents, serverEvent } from '../timeline/append.ts';
import type { LockedSession, MemberContext, OrgContext } from './context.ts';
import { drivableSession, noSuchSession } from './find.ts';

const lockRow = preparedRows(sessions, ({ id }) => sql`id = ${id} for no key update`);

type Work<Value> = (session: LockedSession) => Promise<Value>;

/**
 * One transaction that holds a session's lock. Whatever changes a session, or its messages, asks, tasks, run or timeline,
 * does it in here. Locks are taken in the order repo, session, chat, so that none can deadlock.
 */
export function withSession<Value>(ctx: OrgContext, id: string, work: Work<Value>): Promise<Value> {
  return transact(ctx, (tx) => withSessionIn(ctx, tx, id, work));
}

/** The same inside a transaction that is already open. The lock is held until that ends. */
export async function withSessionIn<Value>(ctx: OrgContext, tx: Tx, id: string, work: Work<Value>): Promise<Value> {
  const [row] = await lockRow(tx, { id });
  if (!row) throw noSuchSession();
  const session = {
    id,
    ctx,
    tx,
    row,
    async update(changes) {
      const differs = ([name, value]: [string, unknown]): boolean =>
        value !== undefined && value !== row[name as keyof SessionRow];
      const changed = Object.fromEntries(Object.entries(changes).filter(differs));
      if (Object.keys(changed).length === 0) return;
      Object.assign(row, changed);
      await tx.update(sessions).set(changed).where(eq(sessions.id, id));
    },
    async append(event, key) {
      await appendEvents(tx, id, [serverEvent(event, key)]);
    },
    async announce(fact, ...details) {
      for (const react of ctx.reactions[fact]) await react(session, ...details);
    },
  } as LockedSession;
  const value = await work(session);
  await session.announce('beforeCommit');
  return value;
}

/** For a member who must have the right to drive it. That is checked first, so nobody else can hold its lock. */
export function withSessionToDrive<Value>(ctx: MemberContext, id: string, work: Work<Value>): Promise<Value> {
  return transact(ctx, async (tx) => {
    await drivableSession(tx, ctx, id);
    return withSessionIn(ctx, tx, id, work);
  });
}

/** For a runner's report, which may speak only of that runner's own sessions. */
export function withRunnersSession<Value>(
  ctx: OrgContext,
  runnerId: string,
  id: string,
  work: Work<Value>,
): Promise<Value> {
  return withSession(ctx, id, (session) => {
    if (session.row.runnerId !== runnerId) throw noSuchSession();
    return work(session);
  });
}
