import { type ClearedDraft, Failure } from '@farhand/protocol';
import type { MemberContext } from '../platform/context.ts';
import { requireOnline } from '../runners/connectivity.ts';
import { getSessionToDrive, requireProcess } from '../sessions/find.ts';
import { describeEnd } from '../sessions/notices.ts';

/** Past the runner's own limit for emptying a box. */
const CLEAR_DEADLINE_MS = 45_000;

/** Frees the messages that wait behind a half-typed line. The runner saves the line before it clears it. */
export async function clearDraft(ctx: MemberContext, sessionId: string): Promise<ClearedDraft> {
  const session = await getSessionToDrive(ctx, sessionId);
  requireProcess(session);
  if (session.state === 'ended') {
    throw new Failure('session_ended', `This session ${describeEnd(session)}, so it has no draft. Start another.`);
  }
  await requireOnline(ctx, session.runnerId);
  return ctx.links.ask(session.runnerId, 'draft.clear', { sessionId }, CLEAR_DEADLINE_MS);
}
