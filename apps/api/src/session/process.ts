import { type SessionRow, sessions } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { type SQL, sql } from 'drizzle-orm';
import { requireOnline } from '../fleet/runners/connectivity.ts';
import type { MemberContext } from './context.ts';
import { describeEnd } from './describe.ts';

/** Spelt as in the partial indexes, so that the planner can use them. */
export const notEnded: SQL = sql`${sessions.state} <> 'ended'`;

/** Sessions that have a process, or are getting one. */
export const running: SQL = sql`${notEnded} and not ${sessions.watching}`;

/** False for a watch, which only follows a conversation that runs elsewhere. See `lifecycle/watch.ts`. */
export function ownsProcess({ watching }: SessionRow): boolean {
  return !watching;
}

export function requireProcess(session: SessionRow): void {
  if (ownsProcess(session)) return;
  throw new Failure('watch_only', 'This conversation is only being watched. Continue or fork it to get a terminal.');
}

/** For a request that is passed on to a session's process. `remedy` is for one that has ended. */
export async function requireReachable(ctx: MemberContext, session: SessionRow, remedy: string): Promise<void> {
  requireProcess(session);
  if (session.state === 'ended') throw new Failure('session_ended', `This session ${describeEnd(session)}${remedy}`);
  await requireOnline(ctx, session.runnerId);
}
