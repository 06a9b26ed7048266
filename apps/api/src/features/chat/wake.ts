import { chatTurns } from '@farhand/db';
import { not } from 'drizzle-orm';
import { wakeJob } from '../../platform/context.ts';
import type { JobKind } from '../../platform/jobs.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';

/** Its target is a chat. It mostly waits on a model. */
export const CHAT_JOB: JobKind = { name: 'chat', slots: 200 };

/** Has the chat's open turns answered, after the commit. */
export function wakeChat(ctx: OrgContext, tx: Tx, chatId: string): void {
  tx.afterCommit(`chat:${chatId}`, () => wakeJob(ctx, CHAT_JOB, chatId));
}

/** Makes the jobs again for turns that still have no answer. */
export async function wakeOpenChats(ctx: OrgContext): Promise<void> {
  const open = await transact(ctx, (tx) =>
    tx.selectDistinct({ id: chatTurns.chatId }).from(chatTurns).where(not(chatTurns.done)),
  );
  for (const { id } of open) wakeJob(ctx, CHAT_JOB, id);
}
