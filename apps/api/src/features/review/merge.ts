import { type BaseStanding, type Merged, type MergeIntoBase, someOf, type UpdateFromBase } from '@farhand/protocol';
import { asSeenBy } from '../../identity/as-seen-by.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { askInFolder } from './reach.ts';
import { recordWrite } from './record-write.ts';

const DIRECTIONS = {
  update: { method: 'review.update', action: 'changes.updated', code: 'updated_from_base' },
  merge: { method: 'review.merge', action: 'changes.merged', code: 'merged_into_base' },
} as const;

/** It fetches with the machine's own credentials, so it needs the right to drive. */
export async function readStanding(ctx: MemberContext, sessionId: string): Promise<BaseStanding> {
  const session = await getSessionToDrive(ctx, sessionId);
  return asSeenBy(ctx, session, await askInFolder(ctx, session, 'review.standing', {}));
}

async function mergeBranches(
  ctx: MemberContext,
  sessionId: string,
  direction: keyof typeof DIRECTIONS,
  body: MergeIntoBase,
): Promise<Merged> {
  const { method, action, code } = DIRECTIONS[direction];
  const session = await getSessionToDrive(ctx, sessionId);
  const write = { action, targetId: sessionId, detail: { requestId: body.id } };
  const merged = await askInFolder(ctx, session, method, body, write);
  const { base, branch, commit, commits, submodulesBehind } = merged;
  const own = branch ?? 'a detached HEAD';
  const [from, into] = direction === 'update' ? [base, own] : [own, base];
  const text = `${ctx.name} merged ${commits === 1 ? '1 commit' : `${commits} commits`} from ${from} into ${into}.`;
  const behind = submodulesBehind ? ` These submodules could not be moved along: ${someOf(submodulesBehind)}.` : '';
  const event = { type: 'notice', data: { code, text: text + behind } } as const;
  if (commits > 0) await recordWrite(ctx, write, { base, commit }, (locked) => locked.append(event));
  return asSeenBy(ctx, session, merged);
}

export function updateFromBase(ctx: MemberContext, sessionId: string, body: UpdateFromBase): Promise<Merged> {
  return mergeBranches(ctx, sessionId, 'update', body);
}

export function mergeIntoBase(ctx: MemberContext, sessionId: string, body: MergeIntoBase): Promise<Merged> {
  return mergeBranches(ctx, sessionId, 'merge', body);
}
