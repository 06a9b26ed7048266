import { asks, type SessionRow, taskCounters } from '@farhand/db';
import { type AssignTask, MAX_OPEN_TASKS, type TaskChange, type WithdrawTask } from '@farhand/protocol';
import { and, eq, sql } from 'drizzle-orm';
import { changeAsk, openAsk } from '../asks/store.ts';
import type { Tx } from '../platform/context.ts';
import { appendEvents, happened } from '../timeline/append.ts';
import { findTask, unfinishedTasks, withTitle } from './store.ts';

async function nextNumber(tx: Tx, repoId: string): Promise<number | undefined> {
  const [counter] = await tx
    .insert(taskCounters)
    .values({ repoId, last: 1 })
    .onConflictDoUpdate({ target: taskCounters.repoId, set: { last: sql`${taskCounters.last} + 1` } })
    .returning();
  return counter?.last;
}

async function assign(tx: Tx, session: SessionRow, id: string, input: AssignTask): Promise<void> {
  const { kind, why, doneWhen, options } = input;
  const title = input.title.replace(/\s+/g, ' ');
  const tasks = await unfinishedTasks(tx, session.id);
  if (withTitle(tasks, title)) return;
  if (tasks.filter(({ state }) => state === 'open').length >= MAX_OPEN_TASKS) {
    // A call that was kept on the machine has nobody left to refuse, so the person hears of it.
    const text = `The agent has ${MAX_OPEN_TASKS} tasks open, so this one was not added: "${title}". ${why}`;
    await appendEvents(tx, session.id, [happened({ type: 'notice', data: { code: 'task_refused', text } })]);
    return;
  }
  const detail = { why, doneWhen: doneWhen || undefined, options: options?.length ? [...new Set(options)] : undefined };
  await openAsk(tx, { id, sessionId: session.id, kind, title, detail, number: await nextNumber(tx, session.repoId) });
}

async function withdraw(tx: Tx, session: SessionRow, { number, reason }: WithdrawTask): Promise<void> {
  const task = await findTask(tx, and(eq(asks.sessionId, session.id), eq(asks.number, number)));
  if (task?.state !== 'open') return;
  await changeAsk(tx, task, { state: 'cancelled', note: `The agent withdrew it${reason ? `: ${reason}` : '.'}` });
}

/** Runs once for each call, in the transaction that stores its event. */
export function applyTaskChange(tx: Tx, session: SessionRow, change: TaskChange): Promise<void> {
  if (change.name === 'withdraw_task') return withdraw(tx, session, change.input);
  return assign(tx, session, change.id, change.input);
}
