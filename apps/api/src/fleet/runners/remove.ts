import { runners } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { and, eq, isNotNull, isNull, type SQL, sql } from 'drizzle-orm';
import { audit } from '../../identity/audit.ts';
import type { AsMember } from '../../platform/context.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { Fleet } from '../context.ts';
import { getRunnerToManage } from './connectivity.ts';

/** Takes the revoked runners that match off the lists. Their sessions stay. */
export async function removeRevoked(tx: Tx, ctx: AsMember<Fleet>, which: SQL | undefined): Promise<void> {
  const removed = await tx
    .update(runners)
    .set({ removedAt: sql`now()` })
    .where(and(which, isNotNull(runners.revokedAt), isNull(runners.removedAt)))
    .returning();
  for (const { id, name } of removed) await audit(tx, ctx, 'runner.removed', id, { name });
}

export async function removeRunner(ctx: AsMember<Fleet>, runnerId: string): Promise<void> {
  const { name, revokedAt } = await getRunnerToManage(ctx, runnerId);
  if (!revokedAt) throw new Failure('conflict', `${name} is still paired. Revoke it first.`);
  await transact(ctx, (tx) => removeRevoked(tx, ctx, eq(runners.id, runnerId)));
}
