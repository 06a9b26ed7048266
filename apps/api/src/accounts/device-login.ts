import { randomInt } from 'node:crypto';
import { deviceLogins } from '@farhand/db';
import { type DeviceLogin, Failure } from '@farhand/protocol';
import { and, eq, gt, isNotNull, isNull, lt } from 'drizzle-orm';
import { auditAlone } from '../audit/record.ts';
import type { MemberContext, Services } from '../platform/context.ts';
import { hashSecret, newSecret } from './secrets.ts';
import { issueToken, memberIdOf } from './tokens.ts';

const LIFETIME_MS = 10 * 60 * 1000;
const POLL_SECONDS = 1;
/** No vowels, so that it spells nothing, and no digits to mistake for letters. */
const LETTERS = 'BCDFGHJKLMNPQRSTVWXZ';

export async function startDeviceLogin({ db, config }: Services, name: string): Promise<DeviceLogin> {
  const deviceCode = newSecret('fhd');
  const userCode = Array.from({ length: 8 }, () => LETTERS[randomInt(LETTERS.length)]).join('');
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
  ctx: MemberContext,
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
    const approval = { memberId: memberIdOf(ctx), tokenExpiresAt: ctx.token?.expiresAt };
    const decided = approve
      ? identity.update(deviceLogins).set(approval).where(waiting).returning()
      : identity.delete(deviceLogins).where(waiting).returning();
    const [login] = await (approve === undefined ? identity.select().from(deviceLogins).where(waiting) : decided);
    if (!login)
      throw new Failure('not_found', 'No login is waiting with that code. Check it, or run `farhand login` again.');
    if (approve) await auditAlone(ctx, 'token.created', null, { name: login.name, by: 'farhand login' });
    return { name: login.name };
  });
}

/** Null while nobody has confirmed. The token is given once. */
export async function collectDeviceToken({ db }: Services, deviceCode: string): Promise<string | null> {
  const current = and(eq(deviceLogins.hash, hashSecret(deviceCode)), gt(deviceLogins.expiresAt, new Date()));
  if (await db.identity.$count(deviceLogins, and(current, isNull(deviceLogins.memberId)))) return null;
  const [login] = await db.identity
    .delete(deviceLogins)
    .where(and(current, isNotNull(deviceLogins.memberId)))
    .returning();
  if (!login?.memberId)
    throw new Failure('unauthorized', 'That login was denied, or has expired. Run `farhand login` again.');
  return (
    await issueToken(db, login.memberId, { name: `farhand login on ${login.name}`, expiresAt: login.tokenExpiresAt })
  ).token;
}
