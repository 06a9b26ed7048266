import { type SessionRow, sessions } from '@farhand/db';
import { maskSecrets } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import type { Tx } from '../../platform/transaction.ts';
import { startingBrief } from '../../session/brief.ts';

/** The brief that a session's conversation began from. Its agent has heard it, so no viewer can be kept from it. */
export async function shownBrief(tx: Tx, session: SessionRow): Promise<string | null> {
  const brief = startingBrief(session);
  if (brief) return maskSecrets(brief);
  const { follows } = session.launch;
  if (!follows || session.continuity === 'fresh') return null;
  const [before] = await tx.select().from(sessions).where(eq(sessions.id, follows));
  return before ? shownBrief(tx, before) : null;
}
