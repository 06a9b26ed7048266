import { shortId } from '@farhand/protocol';
import { attempt } from '../../platform/attempt.ts';
import type { LockedSession } from '../context.ts';
import { withSessionIn } from '../with-session.ts';

/** For a session that ends before it has taken over. `returned` counts its messages, the hand-over's own among them. */
export async function noteFailedHandOver(session: LockedSession, returned: number): Promise<void> {
  const { ctx, tx, id, row } = session;
  const { pendingHandOver: by, launch } = row;
  if (!by || !launch.follows) return;
  const text = `${by.name} tried to hand this work over, but this session ended before it took over. The work is still in session ${shortId(launch.follows)}.`;
  await session.append({
    type: 'notice',
    data: { code: 'hand_over_failed', text, sessionId: launch.follows, brief: launch.brief },
  });
  if (returned <= 1) return;
  // Whoever wrote to the work meanwhile looks for the message where the work still is, unless that has been deleted.
  const lost = `A hand-over to session ${shortId(id)} failed. What was sent to it meanwhile reached no agent. It is returned there, so send it again.`;
  const data = { code: 'messages_returned', text: lost, sessionId: id } as const;
  await attempt(withSessionIn(ctx, tx, launch.follows, (before) => before.append({ type: 'notice', data })));
}
