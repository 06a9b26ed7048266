import { sessions } from '@farhand/db';
import { and, eq } from 'drizzle-orm';
import { type OrgContext, transact } from '../platform/context.ts';
import { notEnded } from './find.ts';

/** Someone is using the session, so its idle time starts again. */
export async function touchSession(ctx: OrgContext, id: string): Promise<void> {
  await transact(ctx, (tx) =>
    tx
      .update(sessions)
      .set({ lastActiveAt: new Date() })
      .where(and(eq(sessions.id, id), notEnded)),
  );
}
