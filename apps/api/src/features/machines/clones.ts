import { randomUUID } from 'node:crypto';
import { type Clone, parseCloneUrl, type StartClone } from '@farhand/protocol';
import { auditIfUnconfirmed, auditOnce, type Write } from '../../fleet/repos/audit-write.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { requireMayAddRepos } from './may-add-repos.ts';

/** A clone that is stopped deletes all that it has fetched. */
const DEADLINE_MS = 30_000;

/** One that takes long is answered as `cloning`. Its outcome comes with the machine's inventory. */
export async function startClone(ctx: MemberContext, runnerId: string, request: StartClone): Promise<Clone> {
  await requireMayAddRepos(ctx, runnerId);
  // The runner checks it for itself. This keeps a password out of the link and the audit log.
  const { url } = parseCloneUrl(request.url);
  const id = request.id ?? randomUUID();
  const write: Write = { action: 'repo.clone_started', targetId: runnerId, detail: { requestId: id, url } };
  const clone = await ctx.links
    .ask(runnerId, 'clone.start', { ...request, id, url }, DEADLINE_MS)
    .catch(auditIfUnconfirmed(ctx, write));
  await transact(ctx, (tx) => auditOnce(tx, ctx, write, { path: clone.path }));
  return clone;
}

export async function dismissClone(ctx: MemberContext, runnerId: string, id: string): Promise<void> {
  await requireMayAddRepos(ctx, runnerId);
  await ctx.links.ask(runnerId, 'clone.dismiss', { id }, DEADLINE_MS);
}
