import type { ClearedDraft } from '@farhand/protocol';
import type { MemberContext } from '../context.ts';
import { getSessionToDrive } from '../find.ts';
import { requireReachable } from '../process.ts';

/** Past the runner's own limit for emptying a box. */
const CLEAR_DEADLINE_MS = 45_000;

/** Frees the messages that wait behind a half-typed line. The runner saves the line before it clears it. */
export async function clearDraft(ctx: MemberContext, sessionId: string): Promise<ClearedDraft> {
  const session = await getSessionToDrive(ctx, sessionId);
  await requireReachable(ctx, session, ', so it has no draft. Start another.');
  return ctx.links.ask(session.runnerId, 'draft.clear', { sessionId }, CLEAR_DEADLINE_MS);
}
