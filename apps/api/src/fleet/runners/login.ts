import { type RunnerRow, runnerSecrets, runners, users } from '@farhand/db';
import { Failure, type LoggedIn, type MachineLogin } from '@farhand/protocol';
import { and, eq, inArray, isNull } from 'drizzle-orm';
import { accessTopic } from '../../identity/access-changes.ts';
import { audit } from '../../identity/audit.ts';
import { getOrg } from '../../identity/orgs.ts';
import { issueLoginToken, renewLoginToken } from '../../identity/tokens.ts';
import type { AsMember } from '../../platform/context.ts';
import { transact } from '../../platform/transaction.ts';
import type { Fleet } from '../context.ts';
import { addRunner } from './pair.ts';
import { removeRevoked } from './remove.ts';

/** The member's runners in this org that have the secret with this hash. */
async function runnersWith(ctx: AsMember<Fleet>, hash: string | undefined): Promise<RunnerRow[]> {
  if (!hash) return [];
  const secrets = await ctx.db.identity.select().from(runnerSecrets).where(eq(runnerSecrets.hash, hash));
  const ids = secrets.map(({ runnerId }) => runnerId);
  return transact(ctx, (tx) =>
    tx
      .select()
      .from(runners)
      .where(and(inArray(runners.id, ids), eq(runners.ownerId, ctx.userId))),
  );
}

/** The runner that the machine has, else the one that a login which was cut short made for it, else a new one. */
async function runnerFor(
  ctx: AsMember<Fleet>,
  { name, secretHash, previousSecretHash, naming }: MachineLogin,
): Promise<RunnerRow> {
  const known = [...(await runnersWith(ctx, previousSecretHash)), ...(await runnersWith(ctx, secretHash))];
  const kept = known.find(({ revokedAt }) => !revokedAt);
  if (kept) return kept;
  if (!secretHash)
    throw new Failure('conflict', 'This machine has no runner of yours here. Give a secretHash to pair one.');
  const added = await addRunner(ctx, name, secretHash, { numbered: naming === 'default' });
  const replaced = known.map(({ id }) => id);
  await transact(ctx, (tx) => removeRevoked(tx, ctx, inArray(runners.id, replaced)));
  return added;
}

/** Pairs a machine unless it is paired, and leaves it with one token, which ends with it. */
export async function logInMachine(ctx: AsMember<Fleet>, login: MachineLogin): Promise<LoggedIn> {
  const [user] = await ctx.db.identity.select().from(users).where(eq(users.id, ctx.userId));
  const org = await getOrg(ctx);
  const { id: runnerId, name: nameSoFar } = await runnerFor(ctx, login);
  const name = login.naming === 'chosen' ? login.name : nameSoFar;
  const { token, id: tokenId } = await transact(ctx, async (tx) => {
    // A revoke holds the same lock while it deletes the machine's tokens.
    const [paired] = await tx
      .select()
      .from(runners)
      .where(and(eq(runners.id, runnerId), isNull(runners.revokedAt)))
      .for('no key update');
    if (!paired) throw new Failure('runner_revoked', `${name} has just been revoked. Log in again to pair it anew.`);
    if (name !== nameSoFar) await tx.update(runners).set({ name }).where(eq(runners.id, runnerId));
    const made = (await renewLoginToken(ctx, name, runnerId)) ?? (await issueLoginToken(ctx, name, runnerId));
    await audit(tx, ctx, 'token.created', made.id, { name, by: 'farhand login' });
    return made;
  });
  // A stream may be open with the token's old value.
  ctx.bus.wake(accessTopic(ctx.orgId));
  return { runnerId, name, token, tokenId, orgName: org.name, email: user?.email ?? '' };
}
