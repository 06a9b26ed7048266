import { type CommitChanges, type Committed, type Diff, type DiffQuery, Failure } from '@farhand/protocol';
import { asSeenBy } from '../../identity/as-seen-by.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSession, getSessionToDrive } from '../../session/find.ts';
import { withSession } from '../../session/with-session.ts';
import { askInFolder } from './reach.ts';
import { recordWrite } from './record-write.ts';
import { saveTotals } from './totals.ts';
import { requireEndedTurn } from './turn.ts';

export async function readChanges(ctx: MemberContext, sessionId: string, query: DiffQuery = {}): Promise<Diff> {
  const session = await getSession(ctx, sessionId);
  if (query.turn && query.scope) throw new Failure('invalid_request', 'Give a turn or a scope, and not both.');
  await requireEndedTurn(ctx, session, query.turn);
  const diff = await askInFolder(ctx, session, 'review.diff', query);
  if (!query.turn && query.scope !== 'uncommitted')
    await withSession(ctx, sessionId, (locked) => saveTotals(locked, diff.totals));
  // The runner has masked each patch line by line. Masked as one text, it would lose the lines of a private key.
  const files = diff.files.map(({ patch, ...file }) => ({ ...asSeenBy(ctx, session, file), patch }));
  return { ...asSeenBy(ctx, session, { ...diff, files: [] }), files };
}

export async function commitChanges(ctx: MemberContext, sessionId: string, body: CommitChanges): Promise<Committed> {
  const session = await getSessionToDrive(ctx, sessionId);
  const write = { action: 'changes.committed', targetId: sessionId, detail: { requestId: body.id } } as const;
  const committed = await askInFolder(ctx, session, 'review.commit', body, write);
  await recordWrite(ctx, write, { commit: committed.commit });
  return asSeenBy(ctx, session, committed);
}
