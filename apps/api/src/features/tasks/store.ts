import { type AskRow, asks, preparedRows } from '@farhand/db';
import { Failure, TaskKind } from '@farhand/protocol';
import { and, eq, inArray, type SQL, sql } from 'drizzle-orm';
import type { Tx } from '../../platform/transaction.ts';
import { isUnfinishedTask } from '../../session/asks/find.ts';
import type { LockedSession, OrgContext } from '../../session/context.ts';
import { withSession } from '../../session/with-session.ts';

const isTask: SQL = inArray(asks.kind, TaskKind.options);

const unfinishedOf = preparedRows(
  asks,
  ({ sessionId }) => sql`session_id = ${sessionId} and ${isUnfinishedTask} order by number`,
);

export function unfinishedTasks({ tx, id: sessionId }: LockedSession): Promise<AskRow[]> {
  return unfinishedOf(tx, { sessionId });
}

export async function findTask(tx: Tx, filter: SQL | undefined): Promise<AskRow | undefined> {
  const [task] = await tx.select().from(asks).where(and(isTask, filter));
  return task;
}

/** Holds the lock of the task's session. The task may pass to a successor until then, and is followed. */
export async function withTask(
  ctx: OrgContext,
  { id, sessionId }: Pick<AskRow, 'id' | 'sessionId'>,
  work: (session: LockedSession, task: AskRow) => Promise<unknown>,
): Promise<void> {
  const moved = await withSession(ctx, sessionId, async (session) => {
    const task = await findTask(session.tx, eq(asks.id, id));
    if (!task) throw new Failure('conflict', 'This ask is not a task, so it has no answer to send.');
    return task.sessionId === sessionId ? void (await work(session, task)) : task;
  });
  if (moved) await withTask(ctx, moved, work);
}

export function withTitle(tasks: AskRow[], title: string): AskRow | undefined {
  const plain = (text: string): string => text.normalize().toLowerCase().replace(/\s+/g, '');
  return tasks.find((task) => plain(task.title) === plain(title));
}
