import { type BaseStanding, type Merged, type MergeIntoBase, someOf, type UpdateFromBase } from '@farhand/protocol';
import type { Write } from '../../fleet/repos/audit-write.ts';
import { asSeenBy } from '../../identity/as-seen-by.ts';
import type { Actor } from '../../platform/member.ts';
import type { MemberContext, OrgContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { whilePending } from './pending-writes.ts';
import { askInFolder } from './reach.ts';
import { recordWrite } from './record-write.ts';

const DIRECTIONS = {
  update: { method: 'review.update', action: 'changes.updated', code: 'updated_from_base' },
  merge: { method: 'review.merge', action: 'changes.merged', code: 'merged_into_base' },
} as const;

type Request = { id: string; kind: keyof typeof DIRECTIONS };

/** It fetches with the machine's own credentials, so it needs the right to drive. */
export async function readStanding(ctx: MemberContext, sessionId: string): Promise<BaseStanding> {
  const session = await getSessionToDrive(ctx, sessionId);
  return asSeenBy(ctx, session, await askInFolder(ctx, session, 'review.standing', {}));
}

function writeOf(sessionId: string, { id, kind }: Request): Write {
  return { action: DIRECTIONS[kind].action, targetId: sessionId, detail: { requestId: id } };
}

export async function recordMerge(
  ctx: OrgContext & Actor,
  sessionId: string,
  request: Request,
  { base, branch, commit, commits, submodulesBehind }: Merged,
): Promise<void> {
  if (commits === 0) return;
  const own = branch ?? 'a detached HEAD';
  const [from, into] = request.kind === 'update' ? [base, own] : [own, base];
  const text = `${ctx.name} merged ${commits === 1 ? '1 commit' : `${commits} commits`} from ${from} into ${into}.`;
  const behind = submodulesBehind ? ` These submodules could not be moved along: ${someOf(submodulesBehind)}.` : '';
  const event = { type: 'notice', data: { code: DIRECTIONS[request.kind].code, text: text + behind } } as const;
  await recordWrite(ctx, writeOf(sessionId, request), { base, commit }, (locked) => locked.append(event));
}

async function mergeBranches(
  ctx: MemberContext,
  sessionId: string,
  kind: Request['kind'],
  body: MergeIntoBase,
): Promise<Merged> {
  const session = await getSessionToDrive(ctx, sessionId);
  const request = { id: body.id, kind };
  return whilePending(ctx, session, request, async () => {
    const merged = await askInFolder(ctx, session, DIRECTIONS[kind].method, body, writeOf(sessionId, request));
    await recordMerge(ctx, sessionId, request, merged);
    return asSeenBy(ctx, session, merged);
  });
}

export function updateFromBase(ctx: MemberContext, sessionId: string, body: UpdateFromBase): Promise<Merged> {
  return mergeBranches(ctx, sessionId, 'update', body);
}

export function mergeIntoBase(ctx: MemberContext, sessionId: string, body: MergeIntoBase): Promise<Merged> {
  return mergeBranches(ctx, sessionId, 'merge', body);
}
