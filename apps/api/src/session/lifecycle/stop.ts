import type { SessionRow } from '@farhand/db';
import { requireOnline } from '../../fleet/runners/connectivity.ts';
import { audit } from '../../identity/audit.ts';
import type { Actor } from '../../platform/member.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext, OrgContext } from '../context.ts';
import { requireMayStop } from '../find.ts';
import { ownsProcess } from '../process.ts';
import { withSession } from '../with-session.ts';
import { endSession } from './end.ts';
import { endWatch } from './watch.ts';

/** Covers the runner's wait between asking a process to end and killing it. */
export const STOP_DEADLINE_MS = 20_000;

/** The row ends only once the runner has confirmed that the process is gone. */
export async function stopSession(ctx: MemberContext, session: SessionRow): Promise<void> {
  await transact(ctx, (tx) => requireMayStop(tx, ctx, session));
  if (session.state === 'ended') return;
  if (!ownsProcess(session)) return endWatch(ctx, session, { reason: 'stopped' });
  await requireOnline(ctx, session.runnerId);
  await stopProcess(ctx, ctx, session);
}

/** It checks no rights. `detail` is for the audit log. */
export async function stopProcess(
  ctx: OrgContext,
  actor: Actor,
  session: SessionRow,
  detail?: Record<string, string>,
): Promise<void> {
  await ctx.links.ask(session.runnerId, 'session.stop', { sessionId: session.id }, STOP_DEADLINE_MS);
  // The runner's own event has ended it, unless it never had the session.
  await withSession(ctx, session.id, async (locked) => {
    await endSession(locked, { reason: 'stopped' });
    await audit(locked.tx, actor, 'session.stopped', session.id, detail);
  });
}
