import { chatSessions, repos, type SessionRow } from '@farhand/db';
import { eq } from 'drizzle-orm';
import type { Tx } from '../platform/context.ts';
import { duration, moment, shortId } from '../platform/wording.ts';
import type { EndEvent } from '../sessions/end.ts';
import { happened, tellChat } from '../timeline/append.ts';

/** Each chat that used the session hears of its reap when it happens, with no need to ask. */
export async function tellChatsOfReap(tx: Tx, session: SessionRow, { at, data }: EndEvent): Promise<void> {
  const [repo] = await tx.select().from(repos).where(eq(repos.id, session.repoId));
  const idle = data.idleSeconds ? `, after it had been idle for ${duration(data.idleSeconds)}` : '';
  const what = `The ${session.engine} session ${shortId(session.id)} in ${repo?.name}`;
  const text = `${what} was reaped at ${moment(new Date(at))}${idle}. The next read or send opens another.`;
  const notice = happened(
    { type: 'notice', data: { code: 'session_reaped', text, sessionId: session.id } },
    `reaped:${session.id}`,
  );
  const users = await tx
    .select()
    .from(chatSessions)
    .where(eq(chatSessions.sessionId, session.id))
    .orderBy(chatSessions.chatId);
  for (const { chatId } of users) await tellChat(tx, chatId, notice);
}
