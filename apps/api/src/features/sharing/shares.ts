import { repos, runners, sessions, shares } from '@farhand/db';
import type { Access, Role } from '@farhand/protocol';
import { and, eq, inArray, or } from 'drizzle-orm';
import { audit } from '../../identity/audit.ts';
import type { Member } from '../../platform/member.ts';
import type { Tx } from '../../platform/transaction.ts';

type Recipient = Pick<Member, 'userId' | 'name'>;

/** Null is no share. */
type ShareChange = { of: 'session' | 'repo'; id: string; recipient: Recipient; from: Access | null; to: Access | null };

export async function auditShare(tx: Tx, actor: Member, { of, id, recipient, from, to }: ShareChange): Promise<void> {
  if (from === to) return;
  const detail = { of, userId: recipient.userId, user: recipient.name, access: to, from, to };
  await audit(tx, actor, to ? 'share.granted' : 'share.revoked', id, detail);
}

/**
 * Nobody passes on more than they have: a viewer's shares to drive become shares to view, and those of someone who has no
 * role any more end. Returns the users who lost something.
 */
export async function limitSharesGivenBy(
  tx: Tx,
  actor: Member,
  ownerId: string,
  role: Role | null,
  people: Recipient[],
): Promise<string[]> {
  if (role && role !== 'viewer') return [];
  const theirSessions = tx.select({ id: sessions.id }).from(sessions).where(eq(sessions.ownerId, ownerId));
  const theirRepos = tx
    .select({ id: repos.id })
    .from(repos)
    .innerJoin(runners, eq(runners.id, repos.runnerId))
    .where(eq(runners.ownerId, ownerId));
  const given = or(inArray(shares.sessionId, theirSessions), inArray(shares.repoId, theirRepos));
  const to = role ? 'view' : null;
  const changed = await (to
    ? tx
        .update(shares)
        .set({ access: to })
        .where(and(given, eq(shares.access, 'drive')))
        .returning()
    : tx.delete(shares).where(given).returning());
  for (const { sessionId, repoId, userId, access } of changed) {
    await auditShare(tx, actor, {
      of: sessionId ? 'session' : 'repo',
      id: (sessionId ?? repoId) as string,
      recipient: people.find((one) => one.userId === userId) ?? { userId, name: 'A former member' },
      from: to ? 'drive' : access,
      to,
    });
  }
  return [...new Set(changed.map(({ userId }) => userId))];
}
