import { setTimeout as sleep } from 'node:timers/promises';
import { type BotMessageRow, botMessages, outbox, type SessionRow } from '@farhand/db';
import { CHAT_COMMAND, CHAT_COMMANDS, Failure, shortId, type TargetArguments } from '@farhand/protocol';
import { and, eq, gt } from 'drizzle-orm';
import { getRepo } from '../../fleet/repos/find.ts';
import { transact } from '../../platform/transaction.ts';
import { describeEnd } from '../../session/describe.ts';
import { findAccess, getSessionToDrive } from '../../session/find.ts';
import { ensureSessionForChat, resumed } from '../../session/lifecycle/ensure-for-chat.ts';
import { ifInterrupted } from '../../session/lifecycle/predecessor.ts';
import { latestOf } from '../../session/lifecycle/resume.ts';
import { serverEvent, tellChat } from '../../timeline/append.ts';
import { ownChat } from '../chat/chats.ts';
import { commandContext } from '../chat/command-context.ts';
import { parseCommand } from '../chat/commands.ts';
import { type Meaning, postChatMessage } from '../chat/post-message.ts';
import { getAsk } from '../inbox/list.ts';
import { tools } from '../tools/registry.ts';
import { chatOf, type Linked } from './accounts.ts';
import { answerWithText } from './answer-ask.ts';
import { asTypedIn } from './commands.ts';
import { line, say } from './say.ts';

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

/** The session as it has been resumed since. */
async function latestSession({ ctx }: Linked, id: string): Promise<SessionRow> {
  const found = await transact(ctx, async (tx) => findAccess(tx, ctx, (await latestOf(tx, id))?.id ?? id));
  if (found) return found.session;
  throw new Failure('not_found', 'Nothing was sent: that session was deleted, or is no longer shared with you.');
}

/** One that was reaped or lost is resumed, and the chat is told. */
async function ensureLive({ ctx, bot }: Linked, chatId: string, session: SessionRow): Promise<string> {
  if (session.state !== 'ended') return session.id;
  await getSessionToDrive(ctx, session.id);
  if (!ifInterrupted(session)) {
    const remedy = `Go on from it with ${asTypedIn(bot.app, `/resume ${shortId(session.id)}`)}, and then reply again.`;
    throw new Failure('session_ended', `Nothing was sent: that session ${describeEnd(session)}. ${remedy}`);
  }
  const repo = await getRepo(ctx, session.repoId);
  const ensured = await ensureSessionForChat(ctx, repo, { session, named: false }, () => resumed(ctx, session));
  if (!ensured.ok) throw new Failure(ensured.failure.code, `${ensured.failure.message} Nothing was sent.`);
  await transact(ctx, async (tx) => {
    for (const data of ensured.notices) await tellChat(tx, chatId, serverEvent({ type: 'notice', data }));
  });
  return ensured.session.id;
}

/** Any other slash command, such as `/compact`, is the agent's own. */
function isOurCommand(text: string): boolean {
  const typed = CHAT_COMMAND.exec(text.trim())?.[1]?.toLowerCase();
  return CHAT_COMMANDS.some(({ name }) => name === typed);
}

/** The command's call, aimed at this session. Undefined if it names another, or is about none. */
async function aimCommand(
  { ctx }: Linked,
  chatId: string,
  session: SessionRow,
  text: string,
): Promise<Meaning | undefined> {
  const chat = await transact(ctx, (tx) => ownChat(tx, ctx, chatId));
  const [call] = (await parseCommand(text, commandContext(ctx, { ...chat, sessionId: session.id }))).calls;
  const input = call?.input as TargetArguments | undefined;
  if (!call || input?.repo || input?.session) return undefined;
  if (call.name === 'start_session') return { name: call.name, input: { ...input, repo: session.repoId } };
  const takesSession = tools.some(({ name, input: { shape } }) => name === call.name && 'session' in shape);
  return takesSession ? { name: call.name, input: { ...input, session: session.id }, keepsChat: true } : undefined;
}

/** It is a turn of the chat, which so hears what comes of it. The chat stays with the session that it was using. */
export async function replyToSession(
  linked: Linked,
  { sessionId, askId }: { sessionId: string; askId: string | null },
  { id, text }: { id: string; text: string },
): Promise<void> {
  const { ctx } = linked;
  const [session, chatId] = [await latestSession(linked, sessionId), await chatOf(linked)];
  if (isOurCommand(text))
    return postChatMessage(ctx, chatId, { id, text }, await aimCommand(linked, chatId, session, text));
  const ask = askId ? await getAsk(ctx, askId) : undefined;
  if (ask && (await answerWithText(linked, ask, text))) return;

  const input = { session: await ensureLive(linked, chatId, session), text };
  if (ask?.kind === 'permission' && ask.state === 'open')
    await say(
      linked,
      line(`waits:${id}`, 'A reply does not answer an approval: press one of its buttons. Your words go after that.'),
    );
  await postChatMessage(ctx, chatId, { id, text: `/send ${text}` }, { name: 'send_to_cli', input, keepsChat: true });
}
