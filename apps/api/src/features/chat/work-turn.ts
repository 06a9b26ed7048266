import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { ChatCall, ChatStep } from '@farhand/db';
import { Failure, isChatCommand, MAX_CHAT_STEPS, type NewEvent } from '@farhand/protocol';
import { mayBeReconnecting } from '../../fleet/runners/connectivity.ts';
import { findMember } from '../../identity/members.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { serverEvent } from '../../timeline/append.ts';
import { askModel, type Reply } from './ask-model.ts';
import { callTool } from './call-tool.ts';
import { commandContext } from './command-context.ts';
import { parseCommand } from './commands.ts';
import { chooseModel, type ModelChoice } from './models/choose.ts';
import type { ChatModel, Diagnosis } from './models/model.ts';
import { callEvents, currentTurn, editSteps, findCall, type OpenTurn } from './turn.ts';

const RECONNECT_POLL_MS = 250;

/**
 * Takes the chat's current turn on from whatever its row holds: runs the calls that have no result, then asks for
 * the next step. Returns false if it has to wait for the person, and true when the turn is over.
 */
export async function workTurn(ctx: MemberContext, chatId: string, signal: AbortSignal): Promise<boolean> {
  let model: ChatModel | undefined;
  let justDone: ChatCall[] | undefined;
  try {
    for (;;) {
      const open = await transact(ctx, (tx) => currentTurn(tx, chatId));
      if (!open) return true;
      signal.throwIfAborted();
      const { steps, text } = open.turn;
      justDone ??= callsDoneBeforeRestart(steps);
      const command = isChatCommand(text);

      const call = findCall(steps, ({ output }) => output === undefined);
      if (call?.approval && !call.approval.decision) return false;
      if (call) {
        // A turn can take minutes, and its person's role may have changed in them.
        const member = await findMember(ctx, ctx);
        if (!member) return true;
        await callTool({ ...ctx, ...member }, open, call, command ? 'person' : 'tool');
        continue;
      }

      const failure = steps.at(-1)?.failure;
      if (failure) throw new Failure('busy', failure);
      if (steps.length > 0 && (command || steps.at(-1)?.calls.length === 0)) return true;
      if (steps.length >= MAX_CHAT_STEPS) {
        throw new Failure(
          'busy',
          `That took ${MAX_CHAT_STEPS} steps, the most for one message. Say "go on" to continue.`,
        );
      }
      const choice = command || model ? undefined : await awaitModel(ctx, signal);
      model ??= await choice?.open?.();
      const fallback = command
        ? await parseCommand(text, commandContext(ctx, open.chat))
        : {
            text: `Nothing was sent to a terminal: this chat has no model. ${choice?.hint} \`/help\` lists the commands, which need none.`,
            calls: [],
          };
      await addStep(ctx, open, model ? await askModel(ctx, open, model, signal) : fallback, justDone);
      justDone = [];
    }
  } finally {
    model?.close?.();
  }
}

async function awaitModel(ctx: MemberContext, signal: AbortSignal): Promise<ModelChoice> {
  for (;;) {
    const choice = await chooseModel(ctx);
    if (!choice.mayReturn || !(await mayBeReconnecting(ctx))) return choice;
    await sleep(RECONNECT_POLL_MS, undefined, { signal });
  }
}

/**
 * The calls that had just finished when a restart cut this turn off. The model that continues it may ask for those again,
 * and they are then not repeated. At any other time, a repeated call runs again.
 */
function callsDoneBeforeRestart(steps: ChatStep[]): ChatCall[] {
  const calls = steps.at(-1)?.calls ?? [];
  return calls.every(({ output }) => output !== undefined) ? calls : [];
}

/** Said once in a turn. */
function cutNotice(turnId: string, { cause, remedy }: Diagnosis): NewEvent {
  return serverEvent({ type: 'notice', data: { code: 'context_cut', text: `${cause} ${remedy}` } }, `${turnId}:cut`);
}

async function addStep(
  ctx: MemberContext,
  { turn }: OpenTurn,
  answer: Partial<Reply> & Omit<Reply, 'replyId'>,
  justDone: ChatCall[],
): Promise<void> {
  const { text, replyId, reply, contextCut } = answer;
  const isEmpty = !text.trim() && answer.calls.length === 0 && turn.steps.length === 0;
  const failure = answer.failure ?? (isEmpty ? 'The model gave an empty reply. Try again.' : undefined);
  const calls = answer.calls.map((call): ChatCall => {
    const same = justDone.find(({ name, input }) => name === call.name && isDeepStrictEqual(input, call.input));
    return { ...call, id: randomUUID(), repeats: same && (same.repeats ?? same.id) };
  });
  const events = [
    ...(contextCut ? [cutNotice(turn.id, contextCut)] : []),
    ...(text.trim() ? [serverEvent({ type: 'assistant.message', data: { text, replyId } })] : []),
    ...calls.flatMap(callEvents),
  ];
  await transact(ctx, (tx) => editSteps(tx, turn, events, (steps) => steps.push({ text, calls, reply, failure })));
}
