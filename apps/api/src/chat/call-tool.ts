import { randomUUID } from 'node:crypto';
import { type ChatCall, chatSessions, chats } from '@farhand/db';
import { Failure, type MessageOrigin, type ToolResult } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { tellOpenAsks } from '../asks/store.ts';
import { attempt } from '../platform/attempt.ts';
import { type MemberContext, type Tx, transact } from '../platform/context.ts';
import { parseInput } from '../platform/parse-input.ts';
import { findAccess } from '../sharing/access.ts';
import { happened } from '../timeline/append.ts';
import { runTool, tools } from '../tools/registry.ts';
import type { ToolContext } from '../tools/tool.ts';
import { forModel } from './prompt.ts';
import { editSteps, findCall, type OpenTurn } from './turn.ts';

type Shell = Parameters<NonNullable<ToolContext['askPerson']>>[0];

/** A model may name a tool that does not exist, or get its arguments wrong. It is told, and can try again. */
async function resultOf(ctx: ToolContext, { id, repeats, name, input }: ChatCall): Promise<ToolResult> {
  try {
    const tool = tools.find((candidate) => candidate.name === name);
    if (!tool) throw new Failure('not_found', `There is no tool named ${name}.`);
    return await runTool(ctx, tool, parseInput(tool.input, { ...(input as object), id: repeats ?? id }));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { ok: false, code: error.code, text: error.message, notices: [] };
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
  let question: (Shell & { id: string }) | undefined;
  const askPerson: ToolContext['askPerson'] = async (shell) => {
    // An answer covers the session that the person was shown, and not one that has taken its place.
    const decision = call.approval?.sessionId === shell.sessionId ? call.approval.decision : undefined;
    if (call.approval?.decision === 'deny') return 'denied';
    if (decision || chat.shellAllowed) return 'allowed';
    question = { ...shell, id: randomUUID() };
    return 'pending';
  };
  const result = await resultOf({ ...ctx, origin, chat, askPerson: origin === 'tool' ? askPerson : undefined }, call);

  const events = [
    ...result.notices.map((notice) => happened({ type: 'notice', data: notice })),
    question
      ? happened({ type: 'approval.requested', data: question })
      : happened({ type: 'tool.result', data: { callId: call.id, output: result.text, isError: !result.ok, result } }),
  ];
  await transact(ctx, async (tx) => {
    await editSteps(tx, turn, events, (steps) => {
      const changes = question
        ? { approval: { id: question.id, sessionId: question.sessionId } }
        : { output: forModel(result) };
      Object.assign(findCall(steps, ({ id }) => id === call.id) ?? {}, changes);
    });
    if (result.sessionId) await stayWith(tx, ctx, chat.id, result.sessionId);
  });
  const { sessionId } = result;
  // On its own, since a session is locked before a chat. The session may have been deleted by now.
  if (sessionId && sessionId !== chat.sessionId)
    await attempt(transact(ctx, (tx) => tellOpenAsks(tx, chat.id, sessionId)));
}

/** A chat hears of its session's asks, so it must not take up one whose share went while the call ran. */
async function stayWith(tx: Tx, ctx: MemberContext, chatId: string, sessionId: string): Promise<void> {
  const session = (await findAccess(tx, ctx, sessionId))?.session;
  if (!session || session.watching) return;
  await tx.update(chats).set({ sessionId, repoId: session.repoId }).where(eq(chats.id, chatId));
  await tx.insert(chatSessions).values({ chatId, sessionId }).onConflictDoNothing();
}
