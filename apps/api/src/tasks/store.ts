import { type AskRow, asks, prepared, preparedRows } from '@farhand/db';
import { Failure, TaskKind } from '@farhand/protocol';
import { and, eq, inArray, type Placeholder, type SQL, sql } from 'drizzle-orm';
import type { Tx } from '../platform/context.ts';
import { lockSession } from '../sessions/find.ts';

export const isTask: SQL = inArray(asks.kind, TaskKind.options);

/** Open, or answered and not yet heard. Spelt as in the partial index. */
export const unfinished: SQL = sql`(${asks.number} is not null and (${asks.state} = 'open' or ${asks.delivery} ->> 'state' <> 'delivered'))`;

const unfinishedOf = preparedRows(
  asks,
  ({ sessionId }) => sql`session_id = ${sessionId} and ${unfinished} order by number`,
);

export function unfinishedTasks(tx: Tx, sessionId: string): Promise<AskRow[]> {
  return unfinishedOf(tx, { sessionId });
}

/** Whether the session has an answer that its agent has yet to hear. */
export function answersWait(sessionId: Placeholder): SQL {
  return sql`exists (select from ${asks} where session_id = ${sessionId} and ${unfinished} and delivery is not null)`;
}

const findAnswers = prepared<{ sessionId: string }>(({ sessionId }) => sql`select where ${answersWait(sessionId)}`);

export async function hasAnswers(tx: Tx, sessionId: string): Promise<boolean> {
  return (await findAnswers(tx, { sessionId })).length > 0;
}

export async function findTask(tx: Tx, filter: SQL | undefined): Promise<AskRow | undefined> {
  const [task] = await tx.select().from(asks).where(and(isTask, filter));
  return task;
}

/** Takes the lock of the task's session, which a hand-over may change until then. */
export async function lockTask(tx: Tx, id: string): Promise<AskRow> {
  for (let locked: string | undefined; ; ) {
    const task = await findTask(tx, eq(asks.id, id));
    if (!task) throw new Failure('conflict', 'This ask is not a task, so it has no answer to send.');
    if (task.sessionId === locked) return task;
    locked = (await lockSession(tx, task.sessionId)).id;
  }
}

export function withTitle(tasks: AskRow[], title: string): AskRow | undefined {
  const plain = (text: string): string => text.normalize().toLowerCase().replace(/\s+/g, '');
  return tasks.find((task) => plain(task.title) === plain(title));
}
