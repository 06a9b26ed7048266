import { timelines } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { audit } from '../../identity/audit.ts';
import { findMember } from '../../identity/members.ts';
import { outranks } from '../../identity/roles.ts';
import type { MemberContext } from '../context.ts';
import { getSession, reloadSession } from '../find.ts';
import { withSession } from '../with-session.ts';
import { stopSession } from './stop.ts';

/** An admin may delete what a former member left, though not read it. */
async function mayDeleteUnread(ctx: MemberContext, id: string): Promise<boolean> {
  if (!outranks(ctx.role, 'member')) return false;
  const { ownerId } = await reloadSession(ctx, id);
  return !(await findMember(ctx, { orgId: ctx.orgId, userId: ownerId }));
}

/** A session that is still running is stopped first, so that no process is left with no row. */
export async function deleteSession(ctx: MemberContext, id: string): Promise<void> {
  if (!(await mayDeleteUnread(ctx, id))) {
    const session = await getSession(ctx, id);
    if (session.ownerId !== ctx.userId)
      throw new Failure('forbidden', 'Only the owner of its machine may delete a session.');
    await stopSession(ctx, session);
  }
  await withSession(ctx, id, async ({ tx, announce }) => {
    await audit(tx, ctx, 'session.deleted', id);
    await tx.delete(timelines).where(eq(timelines.id, id));
    await announce('sessionDeleted');
    tx.wake(id);
  });
}
