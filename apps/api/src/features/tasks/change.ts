import { asks, taskCounters } from '@farhand/db';
import { type AssignTask, MAX_OPEN_TASKS, type NewEvent, type WithdrawTask } from '@farhand/protocol';
import { and, eq, sql } from 'drizzle-orm';
import type { Tx } from '../../platform/transaction.ts';
import { changeAsk, openAsk } from '../../session/asks/store.ts';
import type { LockedSession } from '../../session/context.ts';
import { findTask, unfinishedTasks, withTitle } from './store.ts';

async function nextNumber(tx: Tx, repoId: string): Promise<number | undefined> {
  const [counter] = await tx
    .insert(taskCounters)
    .values({ repoId, last: 1 })
    .onConflictDoUpdate({ target: taskCounters.repoId, set: { last: sql`${taskCounters.last} + 1` } })
    .returning();
  return counter?.last;
}

async function assign(session: LockedSession, id: string, input: AssignTask): Promise<void> {
  const { kind, why, doneWhen, options } = input;
  const title = input.title.replace(/\s+/g, ' ');
  const tasks = await unfinishedTasks(session);
  if (withTitle(tasks, title)) return;
  if (tasks.filter(({ state }) => state === 'open').length >= MAX_OPEN_TASKS) {
    // A call that was kept on the machine has nobody left to refuse, so the person hears of it.
    const text = `The agent has ${MAX_OPEN_TASKS} tasks open, so this one was not added: "${title}". ${why}`;
    return session.append({ type: 'notice', data: { code: 'task_refused', text } });
  }
  const detail = { why, doneWhen: doneWhen || undefined, options: options?.length ? [...new Set(options)] : undefined };
  await openAsk(session, { id, kind, title, detail, number: await nextNumber(session.tx, session.row.repoId) });
}

async function withdraw(session: LockedSession, { number, reason }: WithdrawTask): Promise<void> {
  const task = await findTask(session.tx, and(eq(asks.sessionId, session.id), eq(asks.number, number)));
  if (task?.state !== 'open') return;
  await changeAsk(session, task, { state: 'cancelled', note: `The agent withdrew it${reason ? `: ${reason}` : '.'}` });
}

/** An agent's call reaches the server as an event, which is stored once. */
export async function applyTaskChange(session: LockedSession, { type, data }: NewEvent): Promise<void> {
  if (type !== 'task.requested') return;
  await (data.name === 'withdraw_task' ? withdraw(session, data.input) : assign(session, data.id, data.input));
}
