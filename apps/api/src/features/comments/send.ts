import { comments } from '@farhand/db';
import { Failure, type Message, type SendComments } from '@farhand/protocol';
import { and, inArray } from 'drizzle-orm';
import { findEngine } from '../../fleet/runners/engines.ts';
import type { LockedSession, MemberContext } from '../../session/context.ts';
import { getMessage } from '../../session/messages/read.ts';
import { sendMessage } from '../../session/messages/send.ts';
import { commentsOf, lockComments, UNSENT } from './store.ts';

/** A shell would run the comments as commands. */
async function requireAgent({ tx, row }: LockedSession): Promise<void> {
  if (!(await findEngine(tx, row.runnerId, row.engine)).agent)
    throw new Failure(
      'unsupported_engine',
      "Comments go to an agent. Send them from an agent's session in this folder.",
    );
}

/** The message is stored and its comments go in one transaction, so that they are neither lost nor sent twice. */
export async function sendComments(ctx: MemberContext, sessionId: string, request: SendComments): Promise<Message> {
  await sendMessage(ctx, sessionId, { id: request.id, text: request.text, origin: 'person' }, async (session) => {
    await requireAgent(session);
    const key = await lockComments(session.tx, session.row, ctx.userId);
    const ids = request.comments.map(({ id }) => id);
    const taken = await session.tx
      .update(comments)
      .set({ content: null, updatedAt: new Date() })
      .where(and(commentsOf(key), UNSENT, inArray(comments.id, ids)))
      .returning({ id: comments.id, version: comments.version });
    if (
      !request.comments.every((shown) => taken.some(({ id, version }) => id === shown.id && version === shown.version))
    )
      throw new Failure(
        'conflict',
        'Some of these comments were changed, deleted or sent in another window, so nothing was sent. Check what is left.',
      );
  });
  return getMessage(ctx, sessionId, request.id);
}
