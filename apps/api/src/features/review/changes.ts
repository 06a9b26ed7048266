import { type CommitChanges, type Committed, type Diff, type DiffQuery, Failure, maskAll } from '@farhand/protocol';
import type { MemberContext } from '../../session/context.ts';
import { getSession, getSessionToDrive } from '../../session/find.ts';
import { withSession } from '../../session/with-session.ts';
import { auditIfUnconfirmed, GIT_DEADLINE_MS, reachFolder, recordWrite } from './reach.ts';
import { saveTotals } from './totals.ts';
import { requireEndedTurn } from './turn.ts';

/** The runner masks the patches. Only its owner gets the names of files and branches as they are. */
export async function readChanges(ctx: MemberContext, sessionId: string, query: DiffQuery = {}): Promise<Diff> {
  const session = await getSession(ctx, sessionId);
  if (query.turn && query.scope) throw new Failure('invalid_request', 'Give a turn or a scope, and not both.');
  await requireEndedTurn(ctx, session, query.turn);
  const params = { ...(await reachFolder(ctx, session)), ...query };
  const diff = await ctx.links.ask(session.runnerId, 'review.diff', params, GIT_DEADLINE_MS);
  if (!query.turn && query.scope !== 'uncommitted')
    await withSession(ctx, sessionId, (locked) => saveTotals(locked, diff.totals));
  return session.ownerId === ctx.userId ? diff : maskAll(diff);
}

export async function commitChanges(ctx: MemberContext, sessionId: string, body: CommitChanges): Promise<Committed> {
  const session = await getSessionToDrive(ctx, sessionId);
  const committed = await ctx.links
    .ask(session.runnerId, 'review.commit', { ...(await reachFolder(ctx, session)), ...body }, GIT_DEADLINE_MS)
    .catch(auditIfUnconfirmed(ctx, 'changes.committed', sessionId));
  await recordWrite(ctx, sessionId, { action: 'changes.committed', detail: { commit: committed.commit } });
  return committed;
}
