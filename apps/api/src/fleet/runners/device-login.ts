import { deviceLogins, members } from '@farhand/db';
import { type DeviceLogin, Failure, type LoggedIn, type MachineLogin } from '@farhand/protocol';
import { and, eq, gt, isNotNull, isNull, lt } from 'drizzle-orm';
import { auditAlone } from '../../identity/audit.ts';
import { findMember } from '../../identity/members.ts';
import { hashSecret, newSecret, newTypedCode } from '../../identity/secrets.ts';
import { issueLoginToken, memberIdOf } from '../../identity/tokens.ts';
import type { AsMember } from '../../platform/context.ts';
import type { Fleet } from '../context.ts';
import { logInMachine } from './login.ts';

const LIFETIME_MS = 10 * 60 * 1000;
const POLL_SECONDS = 1;

export async function startDeviceLogin({ db, config }: Fleet, name: string): Promise<DeviceLogin> {
  const deviceCode = newSecret('fhd');
  const userCode = newTypedCode(8);
  const expiresAt = new Date(Date.now() + LIFETIME_MS);
  await db.identity.delete(deviceLogins).where(lt(deviceLogins.expiresAt, new Date()));
  await db.identity.insert(deviceLogins).values({ hash: hashSecret(deviceCode), userCode, name, expiresAt });
  const shown = `${userCode.slice(0, 4)}-${userCode.slice(4)}`;
  return {
    deviceCode,
    userCode: shown,
    url: `${config.publicUrl}/device`,
    intervalSeconds: POLL_SECONDS,
    expiresAt: expiresAt.toISOString(),
  };
}

/** Returns the name of the machine that is asking. With `approve` undefined it decides nothing. */
export function confirmDeviceLogin(
  ctx: AsMember<Fleet>,
  userCode: string,
  approve: boolean | undefined,
): Promise<{ name: string }> {
  const waiting = and(
    eq(deviceLogins.userCode, userCode.toUpperCase().replace(/[\s-]/g, '')),
    isNull(deviceLogins.memberId),
    gt(deviceLogins.expiresAt, new Date()),
  );
  return ctx.limits.guess(`device:${ctx.userId}`, async () => {
    const { identity } = ctx.db;
    const approval = { memberId: memberIdOf(ctx), tokenId: ctx.token?.id, tokenExpiresAt: ctx.token?.expiresAt };
    const decided = approve
      ? identity.update(deviceLogins).set(approval).where(waiting).returning()
      : identity.delete(deviceLogins).where(waiting).returning();
    const [login] = await (approve === undefined ? identity.select().from(deviceLogins).where(waiting) : decided);
    if (!login)
      throw new Failure('not_found', 'No login is waiting with that code. Check it, or run `farhand login` again.');
    return { name: login.name };
  });
}

/** Null while nobody has confirmed. The token is given once. With `machine`, none is made unless that is paired too. */
export async function collectDeviceToken(
  services: Fleet,
  deviceCode: string,
  machine?: MachineLogin,
): Promise<{ token: string | null } | LoggedIn> {
  const { db } = services;
  const current = and(eq(deviceLogins.hash, hashSecret(deviceCode)), gt(deviceLogins.expiresAt, new Date()));
  if (await db.identity.$count(deviceLogins, and(current, isNull(deviceLogins.memberId)))) return { token: null };
  const [login] = await db.identity
    .delete(deviceLogins)
    .where(and(current, isNotNull(deviceLogins.memberId)))
    .returning();
  const [confirmer] = login?.memberId
    ? await db.identity.select().from(members).where(eq(members.id, login.memberId))
    : [];
  const member = confirmer && (await findMember(services, confirmer));
  if (!login || !member)
    throw new Failure('unauthorized', 'That login was denied, or has expired. Run `farhand login` again.');

  const token = login.tokenId ? { id: login.tokenId, readOnly: false, expiresAt: login.tokenExpiresAt } : undefined;
  const ctx = { ...services, ...member, token };
  // The name is the one that was confirmed.
  if (machine) return logInMachine(ctx, { ...machine, name: login.name });
  const made = await issueLoginToken(ctx, login.name);
  await auditAlone(ctx, 'token.created', made.id, { name: login.name, by: 'farhand login' });
  return { token: made.token };
}
