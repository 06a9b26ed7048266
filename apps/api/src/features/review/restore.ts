import type { Restore, Restored, RestorePlan, RestoreTarget } from '@farhand/protocol';
import { asSeenBy } from '../../identity/as-seen-by.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { markTurn } from './mark-turns.ts';
import { whilePending } from './pending-writes.ts';
import { askInFolder } from './reach.ts';
import { recordRestore, restoreWrite } from './record-restore.ts';
import { requireEndedTurn } from './turn.ts';

export async function planRestore(ctx: MemberContext, sessionId: string, target: RestoreTarget): Promise<RestorePlan> {
  const session = await getSessionToDrive(ctx, sessionId);
  const turn = await requireEndedTurn(ctx, session, target.beforeTurn ?? target.turn);
  const plan = await askInFolder(ctx, session, 'review.planRestore', { target });
  // No restore reports changes that a person brought back by hand.
  const isBack = target.turn && plan.files.some(({ action, changedSince }) => action === 'delete' || !changedSince);
  if (isBack && turn?.changes?.undo?.undoneAt) await transact(ctx, (tx) => markTurn(tx, turn.sessionId, turn.id, null));
  return asSeenBy(ctx, session, plan);
}

export async function restoreFiles(ctx: MemberContext, sessionId: string, request: Restore): Promise<Restored> {
  const session = await getSessionToDrive(ctx, sessionId);
  await requireEndedTurn(ctx, session, request.beforeTurn ?? request.turn);
  return whilePending(ctx, session, { kind: 'restore', id: request.id }, async () => {
    const done = await askInFolder(ctx, session, 'review.restore', { request }, restoreWrite(sessionId, request.id));
    await recordRestore(ctx, session, done);
    const { target: _, at: __, ...restored } = done;
    return asSeenBy(ctx, session, restored);
  });
}
