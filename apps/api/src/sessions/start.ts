import { randomUUID } from 'node:crypto';
import { Failure, type StartSession } from '@farhand/protocol';
import { engineOf } from '../conversations/list.ts';
import { endWatchesOf } from '../conversations/watch.ts';
import { queueMessage } from '../messages/send.ts';
import { noteUse } from '../notifications/quiet.ts';
import { type MemberContext, transact } from '../platform/context.ts';
import { getRepo, requireDrivable } from '../repos/find.ts';
import { requireOnline } from '../runners/connectivity.ts';
import { insertSession, launchSession, lockRepo } from './launch.ts';

/** Always a new session; returns its id once its process runs. The prompt is stored with the row, so it cannot be dropped. */
export async function startSession(ctx: MemberContext, request: StartSession): Promise<string> {
  const repo = requireDrivable(ctx, await getRepo(ctx, request.repoId));
  await requireOnline(ctx, repo.runnerId);
  const { conversationId, fork, ticket } = request;
  const engine = request.engine ?? (conversationId ? await engineOf(ctx, repo, conversationId) : repo.engine);

  const session = await transact(ctx, async (tx) => {
    const live = await lockRepo(tx, repo.id);
    const inserted = await insertSession(tx, ctx, repo, {
      engine,
      launch: { conversationId, fork, ticket },
      isPrimary: !live.some(({ isPrimary }) => isPrimary),
    });
    if (request.prompt)
      await queueMessage(tx, ctx, inserted.id, { id: randomUUID(), text: request.prompt, origin: 'person' });
    await noteUse(tx, inserted.id, ctx.userId);
    return inserted;
  });

  const launched = await launchSession(ctx, session, repo.path);
  if (launched instanceof Failure) throw launched;
  if (launched.continuity === 'resumed') await endWatchesOf(ctx, launched);
  return launched.id;
}
