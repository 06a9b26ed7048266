import { type SessionRow, sessions } from '@farhand/db';
import { and, eq } from 'drizzle-orm';
import type { Tx } from '../platform/context.ts';

const QUIET_MS = 120_000;

/** A person typed in the session, sent to it or looked at it. A teammate's use does not silence its owner. */
export async function noteUse(tx: Tx, sessionId: string, userId: string): Promise<void> {
  await tx
    .update(sessions)
    .set({ usedAt: new Date() })
    .where(and(eq(sessions.id, sessionId), eq(sessions.ownerId, userId)));
}

/** While its owner counts as present: when that ends. */
export function quietUntil({ usedAt }: SessionRow): Date | undefined {
  const until = usedAt && usedAt.getTime() + QUIET_MS;
  return until && until > Date.now() ? new Date(until) : undefined;
}
