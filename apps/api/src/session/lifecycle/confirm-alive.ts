import type { SessionRow } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { attempt } from '../../platform/attempt.ts';
import type { OrgContext } from '../context.ts';
import { reloadSession } from '../find.ts';
import { withSession } from '../with-session.ts';
import { endSession } from './end.ts';
import { launchSession } from './launch.ts';

const PROBE_DEADLINE_MS = 5000;
/** The runner's own account of an end says more than "lost", so it gets this long to arrive. */
const END_REPORT_WAIT_MS = 2000;

/** The session as its runner confirms it now, live or ended. A failure means that the runner could not say. */
export async function confirmAlive(
  ctx: OrgContext,
  session: SessionRow,
  repoPath: string,
): Promise<SessionRow | Failure> {
  if (session.state === 'ended') return session;
  if (session.state === 'starting') return launchSession(ctx, session, repoPath);

  const sessionId = session.id;
  const probe = await attempt(ctx.links.ask(session.runnerId, 'session.probe', { sessionId }, PROBE_DEADLINE_MS));
  if (probe instanceof Failure) return probe;
  if (probe.alive) return session;

  for await (const _ of ctx.bus.watch(sessionId, END_REPORT_WAIT_MS, AbortSignal.timeout(END_REPORT_WAIT_MS))) {
    if ((await reloadSession(ctx, sessionId)).state === 'ended') break;
  }
  await withSession(ctx, sessionId, (locked) => endSession(locked, { reason: 'lost', detail: 'Its process is gone.' }));
  return reloadSession(ctx, sessionId);
}
