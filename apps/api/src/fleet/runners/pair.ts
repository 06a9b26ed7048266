import { randomUUID } from 'node:crypto';
import { type RunnerRow, runnerSecrets, runners } from '@farhand/db';
import { Failure, isOneOfNames, type RunnerCredential } from '@farhand/protocol';
import { and, eq, isNull } from 'drizzle-orm';
import { audit } from '../../identity/audit.ts';
import { requireQuota } from '../../identity/orgs.ts';
import { hashSecret, newSecret } from '../../identity/secrets.ts';
import { tieLoginToken } from '../../identity/tokens.ts';
import type { AsMember } from '../../platform/context.ts';
import { lockName, type Tx, transact } from '../../platform/transaction.ts';
import type { Fleet } from '../context.ts';
import { removeRevoked } from './remove.ts';

/** With a number, if one of the owner's machines has it. The lock keeps apart machines that pair at the same time. */
async function freeName(tx: Tx, ownerId: string, wanted: string): Promise<string> {
  await lockName(tx, `runner-names:${ownerId}`);
  const others = await tx
    .select({ name: runners.name })
    .from(runners)
    .where(and(eq(runners.ownerId, ownerId), isNull(runners.revokedAt)));
  const taken = others.map(({ name }) => name);
  let name = wanted;
  for (let number = 2; isOneOfNames(name, taken); number++) name = `${wanted}-${number}`;
  return name;
}

/** On the lists, it takes the place of its owner's revoked runners of the same name. */
export async function addRunner(
  ctx: AsMember<Fleet>,
  wanted: string,
  secretHash: string,
  { numbered = false } = {},
): Promise<RunnerRow> {
  if (ctx.role === 'viewer')
    throw new Failure('forbidden', 'A viewer cannot pair a machine. Ask an admin for another role.');
  await requireQuota(ctx, 'runners', await transact(ctx, (tx) => tx.$count(runners, isNull(runners.revokedAt))));
  const id = randomUUID();
  await ctx.db.identity.insert(runnerSecrets).values({ runnerId: id, orgId: ctx.orgId, hash: secretHash });
  return transact(ctx, async (tx) => {
    const name = numbered ? await freeName(tx, ctx.userId, wanted) : wanted;
    const [runner] = (await tx.insert(runners).values({ id, ownerId: ctx.userId, name }).returning()) as [RunnerRow];
    await audit(tx, ctx, 'runner.paired', id, { name: runner.name });
    await removeRevoked(tx, ctx, and(eq(runners.ownerId, ctx.userId), eq(runners.name, name)));
    return runner;
  });
}

/** Pairs a machine with a secret that the server makes. */
export async function pairRunner(ctx: AsMember<Fleet>, name: string): Promise<RunnerCredential> {
  const secret = newSecret('fhr');
  const { id: runnerId } = await addRunner(ctx, name, hashSecret(secret));
  await tieLoginToken(ctx, runnerId);
  return { runnerId, secret };
}
