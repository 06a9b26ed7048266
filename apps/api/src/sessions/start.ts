import { randomUUID } from 'node:crypto';
import { Failure, type StartSession } from '@farhand/protocol';
import { queueMessage } from '../messages/send.ts';
import { type MemberContext, transact } from '../platform/context.ts';
import { getRepo } from '../repos/find.ts';
import { requireOnline } from '../runners/connectivity.ts';
import { insertSession, launchSession, lockRepo } from './launch.ts';

/** Always a new session; returns its id once its process runs. The prompt is stored with the row, so it cannot be dropped. */
export async function startSession(ctx: MemberContext, request: StartSession): Promise<string> {
  const repo = await getRepo(ctx, request.repoId);
  await requireOnline(ctx, repo.runnerId);

  const session = await transact(ctx, async (tx) => {
    const live = await lockRepo(tx, repo.id);
    const inserted = await insertSession(tx, ctx, repo, {
      engine: request.engine ?? repo.engine,
      launch: { conversationId: request.conversationId },
      isPrimary: !live.some(({ isPrimary }) => isPrimary),
    });
    if (request.prompt)
      await queueMessage(tx, ctx, inserted.id, { id: randomUUID(), text: request.prompt, origin: 'person' });
    return inserted;
  });

  const launched = await launchSession(ctx, session, repo.path);
  if (launched instanceof Failure) throw launched;
  return launched.id;
}
