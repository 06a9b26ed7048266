import { apiTokens, repos, runners, type ScheduleRow } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { reposOpenTo } from '../../identity/access.ts';
import { findMember } from '../../identity/members.ts';
import { holderOf } from '../../identity/sign-in/authenticate.ts';
import { attempt } from '../../platform/attempt.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext, OrgContext } from '../../session/context.ts';

export type Owned = Pick<ScheduleRow, 'ownerId' | 'ownerName' | 'repoId' | 'tokenId'>;

/** Its owner with the rights that they have now, or why it can no longer run for them. */
export async function ownerOf(ctx: OrgContext, schedule: Owned): Promise<MemberContext | Failure> {
  const { ownerId, ownerName, repoId, tokenId } = schedule;
  const lost = (cause: string): Failure => new Failure('forbidden', cause);
  const who = { orgId: ctx.orgId, userId: ownerId };
  const gone = lost(`${ownerName} is no longer in the org.`);
  const member = await findMember(ctx, who);
  if (!member) return gone;
  if (member.role === 'viewer') return lost(`${member.name} is now a viewer, and a viewer starts no runs.`);
  const [place] = await transact(ctx, (tx) =>
    tx
      .select({ repo: repos, runner: runners, mayDrive: reposOpenTo(member, 'drive') })
      .from(repos)
      .innerJoin(runners, eq(runners.id, repos.runnerId))
      .where(eq(repos.id, repoId)),
  );
  if (!place) return lost('Its repo is gone.');
  const { repo, runner, mayDrive } = place;
  if (runner.revokedAt) return lost(`The machine ${runner.name} was revoked.`);
  if (repo.removedAt) return lost(`The repo ${repo.name} was removed from ${runner.name}.`);
  // They may have been removed just now, and their shares with them.
  if (!mayDrive) return (await findMember(ctx, who)) ? lost(`${member.name} may no longer drive ${repo.name}.`) : gone;
  if (tokenId && (await attempt(holderOf(ctx, eq(apiTokens.id, tokenId)))) instanceof Failure)
    return lost('The token that it was set up with has expired or was revoked.');
  return { ...ctx, ...member };
}
