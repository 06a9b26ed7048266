import { randomUUID } from 'node:crypto';
import { type MessageRow, messages, type SessionRow } from '@farhand/db';
import { describeMessage, didNotEnter, type Message, shortId } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { isAgent } from '../../fleet/repos/find.ts';
import { transact } from '../../platform/transaction.ts';
import { describeEnd, describeSession } from '../../session/describe.ts';
import { getSession, getSessionToDrive, liveSessionsOf } from '../../session/find.ts';
import { type ChatSession, ensureSessionForChat } from '../../session/lifecycle/ensure-for-chat.ts';
import { findMessage } from '../../session/messages/queue.ts';
import { getMessage } from '../../session/messages/read.ts';
import { sendMessage } from '../../session/messages/send.ts';
import { withSession } from '../../session/with-session.ts';
import { requireNoRun } from '../runs/start.ts';
import { reportsTurns } from './agents.ts';
import { nameSession, resolveTarget, sessionLabel, type Target } from './target.ts';
import { defineTool, refusal, type Tool, type ToolContext } from './tool.ts';

/** Covers an agent's start-up. After it, the result says where the message stands. */
const RECEIPT_WAIT_MS = 15_000;
const RECHECK_MS = 1000;

export const sendToCli: Tool = defineTool('send_to_cli', {
  async run(ctx, { text, id = randomUUID(), ...named }) {
    const target = await resolveTarget(ctx, named);
    const { repo, choice } = target;
    const repeat = await sessionOfRepeat(ctx, id);
    const ensured = repeat ?? (await ensureSessionForChat(ctx, repo, choice));
    if (!ensured.ok) return refusal({ ...ensured.failure, message: `${ensured.failure.message} Nothing was sent.` });

    const { session, notices } = ensured;
    await getSessionToDrive(ctx, session.id);
    const reason = !repeat && (await whyShellIsUnsafe(ctx, target, session));
    if (reason) return refusal({ code: 'ambiguous', message: `${reason} Nothing was sent.` }, notices);

    // An agent that we follow has approvals of its own. Any other program may run the text at once.
    const where = sessionLabel(repo, session);
    const needsTap = !repeat && !reportsTurns(repo, session.engine);
    if (needsTap && ctx.personAllows?.({ action: 'type', sessionId: session.id, where, text }) === false) {
      const named = await nameSession(ctx, session, 'The person did not allow this command, so nothing was sent.');
      return { ok: false, code: 'forbidden', notices, ...named };
    }

    const message = await awaitReceipt(
      ctx,
      await sendMessage(ctx, session.id, { id, text, origin: ctx.origin }, requireNoRun),
    );
    const ok = !didNotEnter(message);
    const once = repeat ? ' This call repeats an earlier one, so nothing was sent a second time.' : '';
    return {
      ok,
      code: ok ? undefined : 'message_returned',
      notices,
      message: { id, state: message.state, where },
      ...(await nameSession(ctx, session, describeMessage(message, where) + once)),
    };
  },
});

/** A repeated call reports on the first one, and must not open a session to do so. */
async function sessionOfRepeat(ctx: ToolContext, id: string): Promise<ChatSession | undefined> {
  const earlier = await transact(ctx, (tx) => findMessage(tx, id));
  return earlier && { ok: true, session: await getSession(ctx, earlier.sessionId), opened: false, notices: [] };
}

/** A shell runs whatever it gets, so one that nobody chose gets no text that may have been meant for an agent. */
async function whyShellIsUnsafe(
  ctx: ToolContext,
  { repo, choice }: Target,
  session: SessionRow,
): Promise<string | undefined> {
  if (isAgent(repo, session.engine) || choice?.session.id === session.id) return undefined;
  const live = await transact(ctx, (tx) => liveSessionsOf(tx, repo.id, ctx));
  const which = `Say which session you mean${ctx.chat ? ', with `/use SESSION`' : ''}`;
  const candidates = `${which}: ${live.map(describeSession).join(', ')}.`;
  if (live.some(({ engine }) => isAgent(repo, engine)))
    return `${repo.name} has an agent as well as a ${session.engine}, which would run the text. ${candidates}`;
  if (!choice || !isAgent(repo, choice.session.engine)) return undefined;
  const gone = `This chat's ${choice.session.engine} session ${shortId(choice.session.id)} ${describeEnd(choice.session)}`;
  return `${gone}, and a ${session.engine} would run the text. ${candidates}`;
}

function isMoving({ state, waitingFor }: Message): boolean {
  return state === 'delivering' || (state === 'queued' && [null, 'starting', 'earlier'].includes(waitingFor));
}

/** Waits while the outcome is moments away, and not for a person or a whole turn. A chat hears the rest later. */
async function awaitReceipt(ctx: ToolContext, sent: MessageRow): Promise<Message> {
  const { sessionId, id } = sent;
  for await (const _ of ctx.bus.watch(sessionId, RECHECK_MS, AbortSignal.timeout(RECEIPT_WAIT_MS))) {
    const message = await getMessage(ctx, sessionId, id);
    if (message.state === 'delivered') return message;
    if (!isMoving(message) || ctx.stopping.aborted) break;
  }
  const { chat } = ctx;
  if (chat)
    await withSession(ctx, sessionId, ({ tx }) =>
      tx.update(messages).set({ chatId: chat.id }).where(eq(messages.id, id)),
    );
  return getMessage(ctx, sessionId, id);
}
