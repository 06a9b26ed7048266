import type { FilesRestored, Restore, Restored, RestorePlan, RestoreTarget } from '@farhand/protocol';
import { asSeenBy } from '../../identity/as-seen-by.ts';
import { personOf } from '../../platform/member.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { markTurns } from './mark-turns.ts';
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

export async function restoreFiles(ctx: MemberContext, sessionId: string, request: Restore): Promise<Restored> {
  const session = await getSessionToDrive(ctx, sessionId);
  await requireEndedTurn(ctx, session, request.beforeTurn ?? request.turn);
  const write = { action: 'changes.restored', targetId: sessionId, detail: { requestId: request.id } } as const;
  const restored = await askInFolder(ctx, session, 'review.restore', { request }, write);
  const { undo, files, unlisted } = restored;
  const count = files.length + unlisted;
  const paths = files.slice(0, PATHS_IN_EVENT).map(({ path }) => path);
  const data = { undo, ...nameTarget(request), paths, count, by: personOf(ctx) };
  if (count > 0)
    await recordWrite(ctx, write, { undo, files: count }, async (locked) => {
      await locked.append({ type: 'files.restored', data });
      await markTurns(locked, request);
    });
  return asSeenBy(ctx, session, restored);
}
