import { type AskRow, asks } from '@farhand/db';
import {
  MAX_OPEN_TASKS,
  type Params,
  type ServerMethods,
  storable,
  type TaskChange,
  type TaskReply,
} from '@farhand/protocol';
import { and, eq } from 'drizzle-orm';
import type { Tx } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { recoverSoon } from '../../session/messages/deliver.ts';
import { withRunnersSession } from '../../session/with-session.ts';
import { claimAnswers } from './send-answers.ts';
import { findTask, unfinishedTasks, withTitle } from './store.ts';
import { describeTasks, nameOf } from './wording.ts';

type Outcome = Pick<TaskReply, 'text' | 'isError'>;

/** The change has been applied already, as an event. This says what came of it. */
async function outcomeOf(tx: Tx, sessionId: string, call: TaskChange, tasks: AskRow[]): Promise<Outcome> {
  const own = eq(asks.sessionId, sessionId);
  if (call.name === 'withdraw_task') {
    const task = await findTask(tx, and(own, eq(asks.number, call.input.number)));
    if (task?.state === 'cancelled') return { text: `Withdrew ${nameOf(task)}.` };
    const text = task ? `The person has already answered ${nameOf(task)}.` : `You have no task #${call.input.number}.`;
    return { text: `${text} list_tasks shows where yours stand.`, isError: true };
  }
  const added = await findTask(tx, and(own, eq(asks.id, call.id)));
  if (added) return { text: `Assigned ${nameOf(added)}. Keep working: the answer will arrive as a message.` };
  const same = withTitle(tasks, storable(call.input.title));
  if (same) return { text: `That is the same task as ${nameOf(same)}, so none was added.\n${describeTasks([same])}` };
  const refusal = `Not assigned: at most ${MAX_OPEN_TASKS} tasks may be open. Withdraw one, or wait for an answer.`;
  return { text: `${refusal}\n${describeTasks(tasks)}`, isError: true };
}

/** Writes the result of an agent's task call, and claims the answers that can go with it. */
export async function replyToCall(
  ctx: OrgContext,
  runnerId: string,
  { sessionId, call }: Params<ServerMethods, 'tasks.reply'>,
): Promise<TaskReply> {
  return withRunnersSession(ctx, runnerId, sessionId, async (session): Promise<TaskReply> => {
    const { tx } = session;
    const answers = call.name === 'list_tasks' || call.name === 'prompt' ? await claimAnswers(session) : undefined;
    // The agent may have stopped waiting. If the journal does not get the message, it is typed instead.
    if (answers) tx.afterCommit(`recover:${sessionId}`, () => recoverSoon(ctx, sessionId));
    const tasks = await unfinishedTasks(session);
    const standing = describeTasks(tasks);
    if ('input' in call) return { ...(await outcomeOf(tx, sessionId, call, tasks)), standing };
    if (call.name !== 'list_tasks') return { text: call.name === 'start' ? standing : '', answers, standing };
    const rest = tasks.filter(({ messageId }) => !answers || messageId !== answers.id);
    return { text: describeTasks(rest) || 'You have no open tasks.', answers, standing };
  });
}
