import type { FilesRestored, Restore, RestoreDone, Restored, RestorePlan, RestoreTarget } from '@farhand/protocol';
import type { Write } from '../../fleet/repos/audit-write.ts';
import { asSeenBy } from '../../identity/as-seen-by.ts';
import { type Actor, personOf } from '../../platform/member.ts';
import type { MemberContext, OrgContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { markTurns } from './mark-turns.ts';
import { whilePending } from './pending-writes.ts';
import { askInFolder } from './reach.ts';
import { recordWrite } from './record-write.ts';
import { requireEndedTurn } from './turn.ts';

const PATHS_IN_EVENT = 20;

function nameTarget({
  beforeTurn,
  turn,
  checkpoint,
  paths,
}: RestoreTarget): Pick<FilesRestored, 'target' | 'targetId' | 'partial'> {
  const target = beforeTurn ? 'beforeTurn' : turn ? 'turn' : checkpoint ? 'checkpoint' : 'scope';
  return { target, targetId: beforeTurn ?? turn ?? checkpoint, partial: paths && true };
}

export async function planRestore(ctx: MemberContext, sessionId: string, target: RestoreTarget): Promise<RestorePlan> {
  const session = await getSessionToDrive(ctx, sessionId);
  await requireEndedTurn(ctx, session, target.beforeTurn ?? target.turn);
  return asSeenBy(ctx, session, await askInFolder(ctx, session, 'review.planRestore', { target }));
}

function writeOf(sessionId: string, requestId: string): Write {
  return { action: 'changes.restored', targetId: sessionId, detail: { requestId } };
}

export async function recordRestore(ctx: OrgContext & Actor, sessionId: string, done: RestoreDone): Promise<void> {
  const { undo, files, unlisted, target } = done;
  const count = files.length + unlisted;
  if (count === 0) return;
  const paths = files.slice(0, PATHS_IN_EVENT).map(({ path }) => path);
  const data = { undo, ...nameTarget(target), paths, count, by: personOf(ctx) };
  await recordWrite(ctx, writeOf(sessionId, undo), { undo, files: count }, async (locked) => {
    await locked.append({ type: 'files.restored', data });
    await markTurns(locked, done);
  });
}

export async function restoreFiles(ctx: MemberContext, sessionId: string, request: Restore): Promise<Restored> {
  const session = await getSessionToDrive(ctx, sessionId);
  await requireEndedTurn(ctx, session, request.beforeTurn ?? request.turn);
  return whilePending(ctx, session, { kind: 'restore', id: request.id }, async () => {
    const done = await askInFolder(ctx, session, 'review.restore', { request }, writeOf(sessionId, request.id));
    await recordRestore(ctx, sessionId, done);
    const { target: _, at: __, ...restored } = done;
    return asSeenBy(ctx, session, restored);
  });
}
