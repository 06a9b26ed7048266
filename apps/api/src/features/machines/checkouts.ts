import { randomUUID } from 'node:crypto';
import { type AddCheckout, type AddedRepo, type Checkouts, Failure } from '@farhand/protocol';
import { auditIfUnconfirmed, auditOnce, confirmedBefore, type Write } from '../../fleet/repos/audit-write.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { listUsableRepos } from './list.ts';
import { requireMayAddRepos } from './may-add-repos.ts';

/** The machine looks through many folders, or repairs a moved repo's worktrees. */
const DEADLINE_MS = 30_000;

export async function listCheckouts(ctx: MemberContext, runnerId: string): Promise<Checkouts> {
  await requireMayAddRepos(ctx, runnerId);
  return ctx.links.ask(runnerId, 'checkouts.list', {}, DEADLINE_MS);
}

export async function addCheckout(ctx: MemberContext, runnerId: string, request: AddCheckout): Promise<AddedRepo> {
  await requireMayAddRepos(ctx, runnerId);
  const { id: requestId = randomUUID(), ...wanted } = request;
  const write: Write = {
    action: wanted.moved ? 'repo.moved' : 'repo.added',
    targetId: runnerId,
    detail: { requestId },
  };

  const before = await confirmedBefore(ctx, write);
  if (before) {
    const repo = (await listUsableRepos(ctx)).find(({ id }) => id === before.repoId);
    if (!repo) throw new Failure('conflict', 'That repo was added, and has been removed since. Add it anew.');
    return { ...repo, notes: [] };
  }

  const { path, notes } = await ctx.links
    .ask(runnerId, 'checkouts.add', wanted, DEADLINE_MS)
    .catch(auditIfUnconfirmed(ctx, { ...write, detail: { requestId, path: wanted.path } }));
  const repo = (await listUsableRepos(ctx)).find((each) => each.runnerId === runnerId && each.path === path);
  await transact(ctx, (tx) => auditOnce(tx, ctx, write, { path, ...(repo && { repo: repo.name, repoId: repo.id }) }));
  if (!repo) throw new Failure('conflict', `${path} was added, and has been removed since. Add it anew.`);
  return { ...repo, notes };
}
