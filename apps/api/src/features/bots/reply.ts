import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { type BotMessageRow, botMessages, outbox } from '@farhand/db';
import { AskAnswer, Failure, maskAll } from '@farhand/protocol';
import { and, eq, gt } from 'drizzle-orm';
import { getRepo } from '../../fleet/repos/find.ts';
import { attempt } from '../../platform/attempt.ts';
import { parseInput } from '../../platform/parse-input.ts';
import { transact } from '../../platform/transaction.ts';
import { findAccess } from '../../session/find.ts';
import { ensureSessionForChat, resumed } from '../../session/lifecycle/ensure-for-chat.ts';
import { ifInterrupted } from '../../session/lifecycle/predecessor.ts';
import { latestOf } from '../../session/lifecycle/resume.ts';
import { serverEvent, tellChat } from '../../timeline/append.ts';
import { postChatMessage } from '../chat/post-message.ts';
import { getAsk } from '../inbox/list.ts';
import { chatOf, type Linked } from './accounts.ts';
import { answerAndListen } from './answer.ts';
import { answerInWords } from './ask-choices.ts';

const RECHECK_MS = 50;

/** A message is recorded only after the app has taken it, so this waits for one that is on its way. */
export async function findRepliedTo({ ctx, account }: Linked, externalId: string): Promise<BotMessageRow> {
  for (;;) {
    const [beingSent, [found]] = await transact(
      ctx,
      async (tx) =>
        [
          await tx.$count(outbox, and(eq(outbox.accountId, account.id), gt(outbox.claimedUntil, new Date()))),
          await tx
            .select()
            .from(botMessages)
            .where(and(eq(botMessages.accountId, account.id), eq(botMessages.externalId, externalId))),
        ] as const,
    );
    if (found) return found;
    if (!beingSent)
      throw new Failure(
        'not_found',
        'Nothing was sent: Farhand no longer knows what that message was about. Write without replying.',
      );
    await sleep(RECHECK_MS, undefined, { signal: ctx.stopping });
  }
}

/** True if the text was taken as the answer to that ask. */
async function answerWithText(linked: Linked, askId: string, text: string): Promise<boolean> {
  const ask = await attempt(getAsk(linked.ctx, askId));
  const given = !(ask instanceof Failure) && answerInWords(ask, text);
  if (!given) return false;
  const answer = parseInput(AskAnswer, given);
  if (ask.state === 'open') {
    await answerAndListen(linked, ask, answer);
    return true;
  }
  if (ask.answeredBy?.id !== linked.ctx.userId || !isDeepStrictEqual(ask.answer, maskAll(answer))) return false;
  throw new Failure('conflict', 'That is your answer already, so it was not sent again.');
}

/** The session as it has been resumed since. One that was reaped or lost is resumed now, and the chat is told. */
async function sessionToWriteTo({ ctx }: Linked, chatId: string, id: string): Promise<string> {
  const found = await transact(ctx, async (tx) => findAccess(tx, ctx, (await latestOf(tx, id))?.id ?? id));
  if (!found)
    throw new Failure('not_found', 'Nothing was sent: that session was deleted, or is no longer shared with you.');
  const { session, mayDrive } = found;
  if (!mayDrive || !ifInterrupted(session)) return session.id;
  const repo = await getRepo(ctx, session.repoId);
  const ensured = await ensureSessionForChat(ctx, repo, { session, named: false }, () => resumed(ctx, session));
  if (!ensured.ok) throw new Failure(ensured.failure.code, `${ensured.failure.message} Nothing was sent.`);
  await transact(ctx, async (tx) => {
    for (const data of ensured.notices) await tellChat(tx, chatId, serverEvent({ type: 'notice', data }));
  });
  return ensured.session.id;
}

/** It is a turn of the chat, which so hears how the message and the agent's turn end. */
export async function replyToSession(
  linked: Linked,
  to: { sessionId: string; askId: string | null },
  { id, text }: { id: string; text: string },
): Promise<void> {
  if (to.askId && (await answerWithText(linked, to.askId, text))) return;
  const chatId = await chatOf(linked);
  const session = await sessionToWriteTo(linked, chatId, to.sessionId);
  await postChatMessage(
    linked.ctx,
    chatId,
    { id, text: `/send ${text}` },
    { name: 'send_to_cli', input: { session, text } },
  );
}
