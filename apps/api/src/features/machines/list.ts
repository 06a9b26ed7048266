import { runners } from '@farhand/db';
import type { Repo, Runner } from '@farhand/protocol';
import { isNull } from 'drizzle-orm';
import { usable, visibleRepos } from '../../fleet/repos/find.ts';
import { presentRunner, visibleRunners } from '../../fleet/runners/connectivity.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { whyNotAddRepos } from './may-add-repos.ts';

export async function listRunners(ctx: MemberContext): Promise<Runner[]> {
  return (await visibleRunners(ctx))
    .filter(({ removedAt }) => !removedAt)
    .map((runner) => ({
      ...presentRunner(ctx, runner),
      ...(!whyNotAddRepos(ctx, runner) && { roots: runner.roots, clones: runner.clones }),
    }));
}

export async function listOrgRunners(ctx: MemberContext): Promise<Runner[]> {
  const all = await transact(ctx, (tx) =>
    tx.select().from(runners).where(isNull(runners.removedAt)).orderBy(runners.createdAt),
  );
  return all.map((runner) => presentRunner(ctx, runner));
}

export async function listUsableRepos(ctx: MemberContext): Promise<Repo[]> {
  return usable(await visibleRepos(ctx)).flatMap(
    ({ id, name, runnerId, runnerName, path, engine, choices, runner, access }) =>
      access === 'sessions'
        ? []
        : { id, name, runnerId, runnerName, path, engine, choices, ownerId: runner.ownerId, access },
  );
}
