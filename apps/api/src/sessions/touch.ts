import { sessions } from '@farhand/db';
import { and, eq } from 'drizzle-orm';
import { noteUse } from '../notifications/quiet.ts';
import { type MemberContext, type OrgContext, transact } from '../platform/context.ts';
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

/** A person, and not a tool of theirs, is looking at the session or typing in it. */
export async function attendSession(ctx: MemberContext, id: string): Promise<void> {
  await touchSession(ctx, id);
  await transact(ctx, (tx) => noteUse(tx, id, ctx.userId));
}
