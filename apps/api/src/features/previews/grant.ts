import { verifications } from '@farhand/db';
import { Failure, PortNumber } from '@farhand/protocol';
import { and, eq, like, lt } from 'drizzle-orm';
import { generateCookie } from 'hono/cookie';
import { parse } from 'hono/utils/cookie';
import { errors, jwtVerify, SignJWT } from 'jose';
import { z } from 'zod';
import { hashSecret, newSecret } from '../../identity/secrets.ts';
import { Credential } from '../../identity/sign-in/credential.ts';
import type { Platform } from '../../platform/context.ts';

const TICKET_MS = 60_000;
const TICKET_PREFIX = 'preview-ticket:';
const DAY_SECONDS = 24 * 60 * 60;
const COOKIE_DAYS = 7;

/** Who opened which preview. It gives no right: theirs are checked for as long as they use it. */
export const Grant = z.object({
  credential: Credential,
  sessionId: z.uuid(),
  port: PortNumber,
  name: z.string(),
  origin: z.string(),
});
export type Grant = z.infer<typeof Grant>;

const Ticket = z.object({ grant: Grant, path: z.string() });
type Ticket = z.infer<typeof Ticket>;

export async function issueTicket({ db }: Platform, ticket: Ticket): Promise<string> {
  const code = newSecret('fhs');
  await db.identity
    .delete(verifications)
    .where(and(like(verifications.identifier, `${TICKET_PREFIX}%`), lt(verifications.expiresAt, new Date())));
  await db.identity.insert(verifications).values({
    identifier: TICKET_PREFIX + hashSecret(code),
    value: JSON.stringify(ticket),
    expiresAt: new Date(Date.now() + TICKET_MS),
  });
  return code;
}

/** Of any number of tries, on any nodes, one gets it. */
export async function redeemTicket({ db }: Platform, code: string): Promise<Ticket> {
  const [row] = await db.identity
    .delete(verifications)
    .where(eq(verifications.identifier, TICKET_PREFIX + hashSecret(code)))
    .returning();
  if (row && row.expiresAt > new Date()) return Ticket.parse(JSON.parse(row.value));
  throw new Failure('unauthorized', 'This link works once, within a minute. Open the preview again from its session.');
}

/** With the prefix, a browser refuses one that a neighbouring name sets. Two servers on one host need a name each. */
function cookieName({ config, secret }: Platform): string {
  const prefix = config.previewUrl?.startsWith('https:') ? '__Host-' : '';
  return `${prefix}farhand-preview-${hashSecret(`cookie:${secret}`).slice(0, 6)}`;
}

const keyOf = ({ secret }: Platform): Uint8Array => Buffer.from(hashSecret(`preview-cookie:${secret}`), 'hex');

/** The `Set-Cookie` header. One grant gives the same cookie all day, so opening a preview again adds no state. */
export async function cookieFor(platform: Platform, grant: Grant): Promise<string> {
  const endsAt = (Math.ceil(Date.now() / 1000 / DAY_SECONDS) + COOKIE_DAYS - 1) * DAY_SECONDS;
  const jwt = new SignJWT(grant).setProtectedHeader({ alg: 'HS256' }).setExpirationTime(endsAt);
  return generateCookie(cookieName(platform), await jwt.sign(keyOf(platform)), {
    httpOnly: true,
    secure: grant.origin.startsWith('https:'),
    sameSite: 'Lax',
    expires: new Date(endsAt * 1000),
  });
}

export function cookieIn(platform: Platform, header: string = ''): string {
  const name = cookieName(platform);
  return parse(header, name)[name] ?? '';
}

/** Undefined for a cookie that this server did not make, or that has expired. */
export async function grantIn(platform: Platform, cookie: string): Promise<Grant | undefined> {
  try {
    return Grant.parse((await jwtVerify(cookie, keyOf(platform), { algorithms: ['HS256'] })).payload);
  } catch (error) {
    if (error instanceof errors.JOSEError) return undefined;
    throw error;
  }
}
