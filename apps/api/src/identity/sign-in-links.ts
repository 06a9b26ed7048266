import { type Database, verifications } from '@farhand/db';
import type { SignInLink } from '@farhand/protocol';
import { and, like } from 'drizzle-orm';
import { z } from 'zod';
import { hashSecret, newSecret } from './secrets.ts';

/** Who a browser is signed in as. */
export const Identity = z.object({ userId: z.uuid(), orgId: z.uuid().nullish(), tokenId: z.uuid().nullish() });
export type Identity = z.infer<typeof Identity>;

/** Long enough to find a phone, short enough that one left in a terminal's history is dead. */
const LINK_LIFETIME_MS = 15 * 60 * 1000;

export function identifierOf(code: string): string {
  return `sign-in-link:${hashSecret(code)}`;
}

export async function createSignInLink(
  db: Database,
  publicUrl: string,
  identity: Identity,
  lifetimeMs: number = LINK_LIFETIME_MS,
): Promise<SignInLink> {
  const code = newSecret('fhs');
  const expiresAt = new Date(Date.now() + lifetimeMs);
  await db.identity
    .insert(verifications)
    .values({ identifier: identifierOf(code), value: JSON.stringify(identity), expiresAt });
  // In the fragment, which a browser sends to no server and so to no log.
  return { url: `${publicUrl}/sign-in#code=${code}`, code, expiresAt: expiresAt.toISOString() };
}

/** A link that was made before a password changed would otherwise let its holder back in. */
export async function voidSignInLinks(db: Database, userId: string): Promise<void> {
  await db.identity
    .delete(verifications)
    .where(and(like(verifications.identifier, 'sign-in-link:%'), like(verifications.value, `%"userId":"${userId}"%`)));
}
