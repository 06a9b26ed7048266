import { Failure } from '@farhand/protocol';
import type { MemberContext } from '../../session/context.ts';
import { getTurn } from '../../session/turns/read.ts';

/** A folder's checkpoints are of all its sessions, so the turn is checked to be this one's. */
export async function requireEndedTurn(
  ctx: MemberContext,
  sessionId: string,
  turnId: string | undefined,
): Promise<void> {
  if (!turnId) return;
  const { outcome, changes } = await getTurn(ctx, sessionId, turnId);
  if (!outcome && !changes)
    throw new Failure('conflict', 'That turn is still running. Wait for its end, or interrupt it.');
}
