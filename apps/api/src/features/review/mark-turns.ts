import { type Transaction, turns, type UndoMark } from '@farhand/db';
import { maskAll, type RestoreDone } from '@farhand/protocol';
import { and, eq, inArray, type SQL, sql } from 'drizzle-orm';
import { marksAfter } from './undo-marks.ts';

/** By the id of the session, and then of its turn. */
type Marks = Map<string, Map<string, UndoMark>>;

/** The marks that a restore gives to the turns of these sessions. */
export async function findMarks(
  tx: Transaction,
  sessionIds: string[],
  done: RestoreDone,
  isOvertaken: boolean,
): Promise<Marks> {
  const all = await tx
    .select({ id: turns.id, sessionId: turns.sessionId, startedAt: turns.startedAt, changes: turns.changes })
    .from(turns)
    .where(inArray(turns.sessionId, sessionIds));
  const marks: Marks = new Map();
  // The names of a turn's files are stored masked.
  for (const [{ id, sessionId }, mark] of marksAfter(all, maskAll(done), isOvertaken))
    marks.set(sessionId, (marks.get(sessionId) ?? new Map()).set(id, mark));
  return marks;
}

export async function markTurn(tx: Transaction, sessionId: string, id: string, mark: UndoMark | null): Promise<void> {
  const changes: SQL = sql`jsonb_set(${turns.changes}, '{undo}', ${JSON.stringify(mark)}::jsonb)`;
  await tx
    .update(turns)
    .set({ changes })
    .where(and(eq(turns.sessionId, sessionId), eq(turns.id, id)));
}
