import { randomUUID } from 'node:crypto';
import type { ChatCall } from '@farhand/db';
import { Failure, holdsSecret, MASK, type MessageOrigin, type ToolResult } from '@farhand/protocol';
import { attempt } from '../../platform/attempt.ts';
import { parseInput } from '../../platform/parse-input.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { withSession } from '../../session/with-session.ts';
import { serverEvent } from '../../timeline/append.ts';
import { runTool, tools } from '../tools/registry.ts';
import { type Proposal, refusal, type Tool, type ToolContext } from '../tools/tool.ts';
import { keepSession } from './move.ts';
import { forModel } from './prompt.ts';
import { tellOpenAsks } from './reactions.ts';
import { editSteps, findCall, type OpenTurn } from './turn.ts';

/** All that a model sends is shown, so it may not send a secret. Nor may it send the mask where the person wrote a secret. */
function requireNoSecret({ input }: ChatCall, said: string): void {
  if (!holdsSecret(input) && !(holdsSecret(said) && JSON.stringify(input ?? null).includes(MASK))) return;
  throw new Failure(
    'forbidden',
    "The chat's model is never shown a secret, and never sends one, so nothing was sent. The person can send it with `/send TEXT`.",
  );
}

/** A model may name a tool that does not exist, or get its arguments wrong. It is told, and can try again. */
async function resultOf(ctx: ToolContext, tool: Tool | undefined, call: ChatCall, said: string): Promise<ToolResult> {
  try {
    if (!tool) throw new Failure('not_found', `There is no tool named ${call.name}.`);
    if (ctx.origin === 'tool') requireNoSecret(call, said);
    // An answer is about the session that the person was shown, wherever the chat has gone since.
    const shown = call.approval && { repo: undefined, session: call.approval.sessionId };
    const input = { ...(call.input as object), ...shown, id: call.repeats ?? call.id };
    return await runTool(ctx, tool, parseInput(tool.input, input));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return refusal(error);
  }
}

/**
 * Runs a stored call, and records its notices with its result, or with the question that it has to wait on.
 * The call's id is also that of its message or run, so one that is run again after a crash does nothing twice.
 */
export async function callTool(
  ctx: MemberContext,
  { chat, turn }: OpenTurn,
  call: ChatCall,
  origin: MessageOrigin,
): Promise<void> {
  let question: (Proposal & { id: string }) | undefined;
  function personAllows(proposal: Proposal): boolean {
    if (call.approval?.decision) return call.approval.decision !== 'deny';
    if (proposal.action === 'type' && chat.shellAllowed) return true;
    question = { ...proposal, id: randomUUID() };
    return false;
  }
  const tool = tools.find(({ name }) => name === call.name);
  const asCaller = { ...ctx, origin, chat, personAllows: origin === 'tool' ? personAllows : undefined };
  const result = await resultOf(asCaller, tool, call, turn.text);

  const events = [
    ...result.notices.map((notice) => serverEvent({ type: 'notice', data: notice })),
    question
      ? serverEvent({ type: 'approval.requested', data: question })
      : serverEvent({
          type: 'tool.result',
          data: { callId: call.id, output: result.text, isError: !result.ok, result },
        }),
  ];
  const changes = question
    ? { approval: { id: question.id, sessionId: question.sessionId, action: question.action } }
    : { output: forModel(result) };
  const sessionId = tool?.keepsChat || call.approval ? undefined : result.sessionId;
  if (sessionId) await keepSession(ctx, chat, sessionId);
  await transact(ctx, (tx) =>
    editSteps(tx, turn, events, (steps) => Object.assign(findCall(steps, ({ id }) => id === call.id) ?? {}, changes)),
  );
  // On its own, since a session is locked before a chat. The session may have been deleted by now.
  if (sessionId && sessionId !== chat.sessionId)
    await attempt(withSession(ctx, sessionId, (session) => tellOpenAsks(session, chat.id)));
}
