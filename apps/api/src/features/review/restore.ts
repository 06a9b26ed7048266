import {
  type FilesRestored,
  maskAll,
  type Restore,
  type Restored,
  type RestorePlan,
  type RestoreTarget,
} from '@farhand/protocol';
import { personOf } from '../../platform/member.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { markTurns } from './mark-turns.ts';
import { auditIfUnconfirmed, GIT_DEADLINE_MS, reachFolder, recordWrite } from './reach.ts';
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
  const params = { ...(await reachFolder(ctx, session)), target };
  const plan = await ctx.links.ask(session.runnerId, 'review.planRestore', params, GIT_DEADLINE_MS);
  return session.ownerId === ctx.userId ? plan : maskAll(plan);
}

export async function restoreFiles(ctx: MemberContext, sessionId: string, request: Restore): Promise<Restored> {
  const session = await getSessionToDrive(ctx, sessionId);
  await requireEndedTurn(ctx, session, request.beforeTurn ?? request.turn);
  const restored = await ctx.links
    .ask(session.runnerId, 'review.restore', { ...(await reachFolder(ctx, session)), request }, GIT_DEADLINE_MS)
    .catch(auditIfUnconfirmed(ctx, 'changes.restored', sessionId));
  const { undo, files, unlisted } = restored;
  const count = files.length + unlisted;
  const paths = files.slice(0, PATHS_IN_EVENT).map(({ path }) => path);
  const data = maskAll({ undo, ...nameTarget(request), paths, count, by: personOf(ctx) });
  await recordWrite(ctx, sessionId, {
    action: 'changes.restored',
    detail: { undo, files: count },
    event: count > 0 ? { type: 'files.restored', data } : undefined,
    store: count > 0 ? (locked) => markTurns(locked, request) : undefined,
  });
  return session.ownerId === ctx.userId ? restored : maskAll(restored);
}
