import { type Completions, maskAll } from '@farhand/protocol';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { requireReachable } from '../../session/process.ts';

/** Before the console's own deadline, after which it would blame the server. */
const DEADLINE_MS = 8000;

/** As with changes, only the machine's owner gets names as they are. */
export async function completeWord(ctx: MemberContext, sessionId: string, word: string): Promise<Completions> {
  const session = await getSessionToDrive(ctx, sessionId);
  await requireReachable(ctx, session, '. Resume it first.');
  const { runnerId, ownerId } = session;
  const found = await ctx.links.ask(runnerId, 'session.complete', { sessionId, word }, DEADLINE_MS);
  return ownerId === ctx.userId ? found : maskAll(found);
}
