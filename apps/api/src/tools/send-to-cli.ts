import { randomUUID } from 'node:crypto';
import { Id, type Message, MessageText, type WaitingFor } from '@farhand/protocol';
import { getMessage } from '../messages/read.ts';
import { findMessage, sendMessage } from '../messages/send.ts';
import { transact } from '../platform/context.ts';
import { isAgent } from '../repos/find.ts';
import { type ChatSession, ensureSessionForChat } from '../sessions/ensure-for-chat.ts';
import { getSession, getSessionToDrive } from '../sessions/find.ts';
import { nameSession, resolveTarget, sessionLabel, TargetArguments } from './target.ts';
import { defineTool, type Tool, type ToolContext } from './tool.ts';

/** Covers an agent's start-up. After it, the result says where the message stands. */
const RECEIPT_WAIT_MS = 15_000;
const RECHECK_MS = 1000;

const WAITING: Record<WaitingFor, string> = {
  starting: 'the engine to finish starting',
  dialog: 'a person to answer the dialog in its terminal',
  draft: 'the half-typed line in its terminal to be sent or cleared',
  turn: 'the current turn to end',
  runner: 'the runner to come back',
  earlier: 'an earlier message',
};

export const sendToCli: Tool = defineTool({
  name: 'send_to_cli',
  description: "Types text into a repo's session and presses Enter, and opens a session if the repo has none.",
  input: TargetArguments.extend({
    text: MessageText,
    id: Id.optional().describe('A UUID. A call repeated with the same one is typed once.'),
  }),
  async run(ctx, { text, id = randomUUID(), ...named }) {
    const { repo, choice } = await resolveTarget(ctx, named);
    const repeat = await sessionOfRepeat(ctx, id);
    const ensured = repeat ?? (await ensureSessionForChat(ctx, repo, choice));
    if (!ensured.ok)
      return {
        ok: false,
        code: ensured.failure.code,
        text: `${ensured.failure.message} Nothing was sent.`,
        notices: [],
      };

    const { session, notices } = ensured;
    await getSessionToDrive(ctx, session.id);
    const where = sessionLabel(repo, session);
    const consent =
      repeat || isAgent(repo, session.engine)
        ? 'allowed'
        : await ctx.askPerson?.({ sessionId: session.id, where, text });
    if (consent === 'denied' || consent === 'pending') {
      return {
        ok: false,
        code: 'forbidden',
        notices,
        ...(await nameSession(ctx, session, 'The person did not allow this command, so nothing was sent.')),
      };
    }
    await sendMessage(ctx, session.id, { id, text, origin: ctx.origin }, 'refuse');
    const message = await awaitReceipt(ctx, session.id, id);
    const ok = message.state !== 'returned' && message.state !== 'cancelled';
    return {
      ok,
      code: ok ? undefined : 'message_returned',
      notices,
      message: { id, state: message.state },
      ...(await nameSession(ctx, session, describe(message, where))),
    };
  },
});

/** A repeated call reports on the first one, and must not open a session to do so. */
async function sessionOfRepeat(ctx: ToolContext, id: string): Promise<ChatSession | undefined> {
  const earlier = await transact(ctx, (tx) => findMessage(tx, id));
  return earlier && { ok: true, session: await getSession(ctx, earlier.sessionId), opened: false, notices: [] };
}

/** Waits while the outcome is moments away, and not for a person or a whole turn. */
async function awaitReceipt(ctx: ToolContext, sessionId: string, id: string): Promise<Message> {
  for await (const _ of ctx.bus.watch(sessionId, RECHECK_MS, AbortSignal.timeout(RECEIPT_WAIT_MS))) {
    const message = await getMessage(ctx, sessionId, id);
    const isMoving =
      message.state === 'delivering' ||
      (message.state === 'queued' && [null, 'starting', 'earlier'].includes(message.waitingFor));
    if (!isMoving || ctx.stopping.aborted) return message;
  }
  return getMessage(ctx, sessionId, id);
}

function describe({ state, reason, waitingFor }: Message, session: string): string {
  switch (state) {
    case 'delivered':
      return `Delivered to ${session}.`;
    case 'delivering':
      return `Being typed into ${session}, and not confirmed yet.`;
    case 'queued':
      return `Queued for ${session}${waitingFor ? `: it waits for ${WAITING[waitingFor]}` : ''}. Do not send it again.`;
    case 'unconfirmed':
      return `Typed into ${session}, but not confirmed. ${reason} Read the terminal before you send it again.`;
    case 'returned':
      return `It did not enter ${session}. ${reason}`;
    case 'cancelled':
      return `It was cancelled before it reached ${session}.`;
  }
}
