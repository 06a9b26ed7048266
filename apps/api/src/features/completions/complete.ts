import type { Completions } from '@farhand/protocol';
import { asSeenBy } from '../../identity/as-seen-by.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { requireReachable } from '../../session/process.ts';

/** Before the console's own deadline, after which it would blame the server. */
const DEADLINE_MS = 8000;

export async function completeWord(ctx: MemberContext, sessionId: string, word: string): Promise<Completions> {
  const session = await getSessionToDrive(ctx, sessionId);
  await requireReachable(ctx, session, '. Resume it first.');
  const found = await ctx.links.ask(session.runnerId, 'session.complete', { sessionId, word }, DEADLINE_MS);
  return asSeenBy(ctx, session, found);
}
