import { botUpdates } from '@farhand/db';
import { isNotNull } from 'drizzle-orm';
import { v5 as uuidFrom } from 'uuid';
import type { BotUpdate } from '../../delivery/bots/chat-app.ts';
import { type InOrg, wakeJob } from '../../platform/context.ts';
import type { JobKind } from '../../platform/jobs.ts';
import { seal } from '../../platform/sealed.ts';
import { transact } from '../../platform/transaction.ts';

/** Its target is one person's queue of updates to one bot. It may wait on a runner. */
export const UPDATES_JOB: JobKind = { name: 'bot-updates', slots: 100 };

/** Stores an update, once however often it comes. It may hold a link code or a pasted secret, so it is encrypted. */
export async function receiveUpdate(ctx: InOrg, botId: string, update: BotUpdate): Promise<void> {
  const [id, queueId] = [uuidFrom(`update:${update.id}`, botId), uuidFrom(`sender:${update.senderId}`, botId)];
  const sealed = await seal(ctx, update);
  await transact(ctx, (tx) => tx.insert(botUpdates).values({ id, botId, queueId, sealed }).onConflictDoNothing());
  wakeJob(ctx, UPDATES_JOB, queueId);
}

export async function wakeUpdates(ctx: InOrg): Promise<void> {
  const waiting = await transact(ctx, (tx) =>
    tx.selectDistinct({ id: botUpdates.queueId }).from(botUpdates).where(isNotNull(botUpdates.sealed)),
  );
  for (const { id } of waiting) wakeJob(ctx, UPDATES_JOB, id);
}
