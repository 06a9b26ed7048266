import type { RunnerRow } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { requireOnline, visibleRunners } from '../../fleet/runners/connectivity.ts';
import type { Member } from '../../platform/member.ts';
import type { MemberContext } from '../../session/context.ts';

/** No role and no share gives this right: it is the machine's owner's alone. */
export function whyNotAddRepos(member: Member, runner: RunnerRow): string | undefined {
  if (runner.ownerId !== member.userId) return `Only the owner of ${runner.name} may add repos to it.`;
  if (member.token?.readOnly) return 'This token is read-only. Use one that is not.';
  return member.role === 'viewer' ? 'You are a viewer in this org. An admin can give you another role.' : undefined;
}

export async function requireMayAddRepos(ctx: MemberContext, runnerId: string): Promise<void> {
  const runner = (await visibleRunners(ctx)).find(({ id }) => id === runnerId);
  if (!runner) throw new Failure('not_found', 'You have no runner with that id.');
  const refusal = whyNotAddRepos(ctx, runner);
  if (refusal) throw new Failure('forbidden', refusal);
  await requireOnline(ctx, runnerId);
}
