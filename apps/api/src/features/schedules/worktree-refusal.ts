import { Failure } from '@farhand/protocol';
import type { VisibleRepo } from '../../fleet/repos/find.ts';
import { attempt } from '../../platform/attempt.ts';
import type { OrgContext } from '../../session/context.ts';

const DEADLINE_MS = 5000;
const REMEDY = `Make a commit there, or have it work in the folder itself: give --no-worktree, or untick "Fresh worktree for each run".`;

/** Undefined if the repo can have a worktree, or if its machine cannot say now. */
export async function worktreeRefusal(ctx: OrgContext, { runnerId, path }: VisibleRepo): Promise<Failure | undefined> {
  if (!ctx.links.online(runnerId)) return undefined;
  const answer = await attempt(ctx.links.ask(runnerId, 'worktree.obstacle', { repoPath: path }, DEADLINE_MS));
  if (answer instanceof Failure || !answer.obstacle) return undefined;
  return new Failure('conflict', `${answer.obstacle}, so a run can have no worktree. ${REMEDY}`);
}

export async function requireWorktrees(ctx: OrgContext, repo: VisibleRepo): Promise<void> {
  const refusal = await worktreeRefusal(ctx, repo);
  if (refusal) throw refusal;
}
