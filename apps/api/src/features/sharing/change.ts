import { shares } from '@farhand/db';
import { type Access, Failure, type Share } from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import { getRepo } from '../../fleet/repos/find.ts';
import { mayDriveAtAll } from '../../identity/access.ts';
import { findMember } from '../../identity/members.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSession } from '../../session/find.ts';
import { auditShare } from './shares.ts';
import { takeBack } from './take-back.ts';

export interface Shareable {
  noun: 'session' | 'repo';
  column: 'sessionId' | 'repoId';
  ownerOf(ctx: MemberContext, id: string): Promise<string>;
}

export const SESSION: Shareable = {
  noun: 'session',
  column: 'sessionId',
  ownerOf: async (ctx, id) => (await getSession(ctx, id)).ownerId,
};
export const REPO: Shareable = {
  noun: 'repo',
  column: 'repoId',
  ownerOf: async (ctx, id) => (await getRepo(ctx, id)).runner.ownerId,
};

async function requireOwner(ctx: MemberContext, { noun, ownerOf }: Shareable, id: string): Promise<void> {
  if ((await ownerOf(ctx, id)) !== ctx.userId)
    throw new Failure('forbidden', `Only the owner of its machine decides who shares this ${noun}.`);
}

export async function listShares(ctx: MemberContext, thing: Shareable, id: string): Promise<Share[]> {
  await requireOwner(ctx, thing, id);
  return transact(ctx, (tx) =>
    tx.select({ userId: shares.userId, access: shares.access }).from(shares).where(eq(shares[thing.column], id)),
  );
}

/** A null `access` takes the share back. `seen` is what the caller took it to be. */
export async function setShare(
  ctx: MemberContext,
  thing: Shareable,
  id: string,
  userId: string,
  access: Access | null,
  seen?: Access | null,
): Promise<void> {
  await requireOwner(ctx, thing, id);
  const member = await findMember(ctx, { orgId: ctx.orgId, userId });
  if (!member) throw new Failure('not_found', 'This org has no member with that id. GET /v1/members lists them.');
  if (userId === ctx.userId) throw new Failure('invalid_request', `This ${thing.noun} is yours already.`);
  if (access === 'drive' && !mayDriveAtAll(ctx))
    throw new Failure('forbidden', 'A viewer can share only to view. Ask an admin for another role.');
  await transact(ctx, async (tx) => {
    const column = shares[thing.column];
    const theirs = and(eq(column, id), eq(shares.userId, userId));
    const from = (await tx.select().from(shares).where(theirs).for('update'))[0]?.access ?? null;
    if (seen !== undefined && seen !== from)
      throw new Failure('conflict', `What ${member.name} may do here has changed meanwhile. Look again, then choose.`);
    if (access) {
      await tx
        .insert(shares)
        .values({ [thing.column]: id, userId, access })
        .onConflictDoUpdate({ target: [column, shares.userId], set: { access } });
    } else await tx.delete(shares).where(theirs);
    await auditShare(tx, ctx, { of: thing.noun, id, recipient: member, from, to: access });
  });
  await takeBack(ctx, userId);
}
