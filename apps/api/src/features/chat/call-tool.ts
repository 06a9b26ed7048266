import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ChatCall } from '@farhand/db';
import { Failure, holdsSecret, MASK, type MessageOrigin, type ToolResult } from '@farhand/protocol';
import { mayBeReconnecting } from '../../fleet/runners/connectivity.ts';
import { attempt } from '../../platform/attempt.ts';
import { parseInput } from '../../platform/parse-input.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { withSession } from '../../session/with-session.ts';
import { serverEvent } from '../../timeline/append.ts';
import { runTool, tools } from '../tools/registry.ts';
import { type Proposal, refusal, type Tool, type ToolContext } from '../tools/tool.ts';
import { followShownAsks, tellOpenAsks } from './asks.ts';
import { keepSession } from './move.ts';
import { forModel } from './prompt.ts';
import { editSteps, findCall, type OpenTurn } from './turn.ts';

const RECONNECT_POLL_MS = 250;

const DENIED = refusal({ code: 'forbidden', message: 'That was declined, so nothing was done.' });

/** All that a model sends is shown, so it may not send a secret. Nor may it send the mask where the person wrote a secret. */
function requireNoSecret({ input }: ChatCall, said: string): void {
  if (!holdsSecret(input) && !(holdsSecret(said) && JSON.stringify(input ?? null).includes(MASK))) return;
  throw new Failure(
    'forbidden',
    "The chat's model is never shown a secret, and never sends one, so nothing was sent. The person can send it with `/send TEXT`.",
  );
}

function argumentsOf({ input: { shape } }: Tool, { id, repeats, input, approval }: ChatCall): object {
  return {
    ...(input as object),
    // A tap is about the session that the person was shown, wherever the chat has gone since.
    ...(approval?.sessionId && { repo: undefined, session: approval.sessionId }),
    ...('id' in shape && { id: repeats ?? id }),
  };
}

/** A model may name a tool that does not exist, or get its arguments wrong. It is told, and can try again. */
async function resultOf(ctx: ToolContext, tool: Tool | undefined, call: ChatCall, said: string): Promise<ToolResult> {
  if (call.approval?.decision === 'deny') return DENIED;
  try {
    if (!tool) throw new Failure('not_found', `There is no tool named ${call.name}.`);
    if (ctx.origin === 'tool') requireNoSecret(call, said);
    const input = parseInput(tool.input, argumentsOf(tool, call));
    for (;;) {
      const result = await runTool(ctx, tool, input);
      const foundNoRunner = result.code === 'runner_offline' && result.notices.length === 0;
      // A turn goes on as soon as the server is back, which is before its runners are.
      if (!foundNoRunner || !(await mayBeReconnecting(ctx))) return result;
      await sleep(RECONNECT_POLL_MS, undefined, { signal: ctx.stopping });
    }
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return refusal(error);
  }
}

/**
 * Runs a stored call, and records its notices with its result, or with the question that it has to wait on.
 * The call's id is also that of what it makes, so one that is run again after a crash does nothing twice.
 */
export async function callTool(
  ctx: MemberContext,
  { chat, turn }: OpenTurn,
  call: ChatCall,
  origin: MessageOrigin,
): Promise<void> {
  let question: (Proposal & { id: string }) | undefined;
  const askPerson = (proposal: Proposal): void => {
    question = { ...proposal, id: randomUUID() };
  };
  const tool = tools.find(({ name }) => name === call.name);
  const calling = { ...chat, allowed: call.approval, askPerson };
  const result = await resultOf({ ...ctx, origin, chat: calling }, tool, call, turn.text);

  // A call that is repeated tells again of the session that it opened.
  const events = result.notices.map((data) =>
    serverEvent({ type: 'notice', data }, data.code === 'session_opened' ? `opened:${data.sessionId}` : undefined),
  );
  let changes: Partial<ChatCall>;
  if (question) {
    const { shown, ...card } = question;
    events.push(serverEvent({ type: 'approval.requested', data: card }));
    changes = { approval: { id: card.id, sessionId: card.sessionId, action: card.action, shown } };
  } else {
    const data = { callId: call.id, output: result.text, isError: !result.ok, result };
    events.push(serverEvent({ type: 'tool.result', data }));
    changes = { output: forModel(result), approval: call.approval && { ...call.approval, shown: undefined } };
  }
  const sessionId =
    tool?.keepsChat || call.keepsChat || call.approval?.sessionId
      ? undefined
      : (result.sessionId ?? question?.sessionId);
  if (sessionId) await keepSession(ctx, chat, sessionId);
  if (result.asks) await followShownAsks(ctx, chat.id, result.asks);
  await transact(ctx, (tx) =>
    editSteps(tx, turn, events, (steps) => Object.assign(findCall(steps, ({ id }) => id === call.id) ?? {}, changes)),
  );
  // On its own, since a session is locked before a chat. The session may have been deleted by now.
  if (sessionId && sessionId !== chat.sessionId)
    await attempt(withSession(ctx, sessionId, (session) => tellOpenAsks(session, chat.id)));
}
